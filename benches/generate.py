"""Writes the benchmark's inputs from a seed. Expected values come from the Python peers."""

import json
import random
import sys
from pathlib import Path

from peers import notifications
from peers.handshake import PREAMBLE_HEX, Json, handshake

OUR_PUSH_VECTORS = Path(__file__).parents[1] / "vectors/meshline/push.json"


def offer(rng: random.Random) -> Json:
    lowest = rng.randint(6, 10)
    return {
        "min_version": f"0.{lowest}",
        "nps_version": f"0.{lowest + rng.randint(1, 5)}",
        "supported_encodings": rng.sample(["msgpack", "json", "binary_vector.v1"], rng.randint(1, 3)),
        "supported_protocols": ["ncp", *rng.sample(["nwp", "nip", "ndp", "nop"], rng.randint(0, 2))],
        "max_frame_payload": rng.randint(1024, 65535),
        "ext_support": rng.random() < 0.5,
        "max_concurrent_streams": rng.randint(1, 128),
    }


def handshake_vector(rng: random.Random, number: int) -> Json:
    case = {
        "server": {
            **offer(rng),
            "max_hello_payload": 4096,
            "preamble_timeout_ms": 10000,
            "hello_timeout_ms": 5000,
        },
        "transport": {
            "preamble_hex": PREAMBLE_HEX if rng.random() < 0.95 else rng.randbytes(8).hex(),
            "preamble_elapsed_ms": rng.randint(0, 10500),
            "first_frame_type": "0x06" if rng.random() < 0.95 else "0x30",
            "first_frame_tier": "json" if rng.random() < 0.95 else "msgpack",
            "first_frame_encrypted": rng.random() < 0.05,
            "first_frame_extended": rng.random() < 0.05,
            "hello_payload_length": rng.randint(100, 4300),
            "hello_elapsed_ms": rng.randint(0, 5250),
        },
        "hello": offer(rng),
    }
    return {"id": f"generated.{number:06}", "input": case, "expected": handshake(case)}


def handshake_file(vectors: list[Json]) -> Json:
    return {"name": "ncp-native-server-handshake", "vectors": vectors}


def push_file(rng: random.Random, count: int) -> Json:
    ours = json.loads(OUR_PUSH_VECTORS.read_bytes())
    context, key = ours["network_context"], notifications.private_key(ours["keys"]["relay_private_key"])
    cases = []
    for number in range(count):
        message_id = f"msg_{notifications.encode(rng.randbytes(16))}"
        notification = {**ours["notifications"][0]["object"], "message_id": message_id, "sequence": number}
        data = notifications.signing_input(notification, context)
        notification["relay_signature"] = notifications.sign(key, data)
        cases.append(
            {
                "name": f"generated_{number}",
                "object": notification,
                "signing_input": notifications.displayed(data),
                "request_utf8_bytes": len(notifications.canonical(notification)),
            }
        )
    shared = ("$type", "protocol_version", "network_context", "signing_algorithm", "keys")
    return {**{name: ours[name] for name in shared}, "notifications": cases}


def write(path: Path, content: Json) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, separators=(",", ":")))


def main(folder: Path, seed: int) -> None:
    rng = random.Random(seed)
    vectors = [handshake_vector(rng, number) for number in range(100_000)]
    for count in (1_000, 10_000, 50_000, 100_000):
        write(folder / f"{count}.json", handshake_file(vectors[:count]))
    (folder / "indented.json").write_text(json.dumps(handshake_file(vectors), indent=2))
    for count in (10_000, 100_000):
        inputs = [{"id": vector["id"], "input": vector["input"]} for vector in vectors[:count]]
        write(folder / f"{count}-unfilled.json", handshake_file(inputs))
        for start in range(0, count, 20):
            write(folder / f"{count}-split/{start:06}.json", handshake_file(vectors[start : start + 20]))
    write(folder / "notifications.json", push_file(rng, 5_000))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
