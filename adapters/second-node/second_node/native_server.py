"""The native NCP server: the handshake of NPS-1 §2.6.2."""

import json
import socket
import time
from collections.abc import Callable

from second_node.wire import (
    CAPS,
    ERROR,
    EXTENDED,
    HELLO,
    PREAMBLE,
    TIER,
    Json,
    NpsError,
    Role,
    encode,
    listen,
    read_exactly,
)

ENCRYPTED = 0x08
VECTORS = "binary_vector.v1"
LIMITS = {"max_frame_payload": 65535, "max_concurrent_streams": 32}
DEFAULTS: Json = {
    **LIMITS,
    "nps_version": "0.11",
    "supported_encodings": ["msgpack", "json"],
    "supported_protocols": ["ncp", "nwp", "nop"],
    "ext_support": False,
    "max_hello_payload": 65535,
    "preamble_timeout_ms": 10000,
    "hello_timeout_ms": 5000,
}


def versions(side: Json) -> list[tuple[int, ...]]:
    """The lowest and the highest version of one side."""
    ends = side.get("min_version") or side["nps_version"], side["nps_version"]
    return [tuple(int(part) for part in end.split(".")) for end in ends]


def negotiate(server: Json, hello: Json) -> Json:
    """The handshake's CapsFrame."""
    lows, highs = zip(versions(server), versions(hello), strict=True)
    incompatible = NpsError("PROTO-VERSION-INCOMPATIBLE", "NCP-VERSION-INCOMPATIBLE")
    if max(lows) > min(highs):
        raise incompatible
    encodings, protocols = (
        [each for each in hello[key] if each in server[key]]
        for key in ("supported_encodings", "supported_protocols")
    )
    stable = next((each for each in encodings if each in ("msgpack", "json")), None)
    if stable is None:
        raise NpsError("SERVER-ENCODING-UNSUPPORTED", "NCP-ENCODING-UNSUPPORTED")
    limits = {key: min(server[key], hello.get(key, usual)) for key, usual in LIMITS.items()}
    if "ncp" not in protocols or min(limits.values()) <= 0:
        raise incompatible
    return {
        "frame": "0x04",
        "node_id": server["nid"],
        "caps": [],
        "session_version": ".".join(map(str, min(highs))),
        "negotiated_encoding": stable,
        "enabled_encodings": [stable, VECTORS] if VECTORS in encodings else [stable],
        "supported_protocols": protocols,
        "ext_support": bool(server["ext_support"] and hello.get("ext_support")),
        **limits,
    }


def within(peer: socket.socket, milliseconds: int) -> Callable[[int], bytes]:
    """A reader whose reads share one deadline."""
    deadline = time.monotonic() + milliseconds / 1000

    def receive(size: int) -> bytes:
        peer.settimeout(max(deadline - time.monotonic(), 0.001))
        return peer.recv(size)

    return receive


def handshake(peer: socket.socket, config: Json) -> str | None:
    """The negotiated encoding, or nothing if the connection is to be closed."""
    server = DEFAULTS | config
    if read_exactly(within(peer, server["preamble_timeout_ms"]), len(PREAMBLE)) != PREAMBLE:
        return None
    receive = within(peer, server["hello_timeout_ms"])
    head = read_exactly(receive, 4)
    size = int.from_bytes(head[2:], "big")
    unfit = head[0] != HELLO or head[1] & (TIER | ENCRYPTED | EXTENDED)
    if unfit or size > server["max_hello_payload"]:
        return None
    try:
        agreed = negotiate(server, json.loads(read_exactly(receive, size)))
    except (ValueError, KeyError, TypeError, AttributeError):
        return None
    except NpsError as error:
        peer.sendall(encode(ERROR, {"frame": "0xFE", **error.body}))
        return None
    peer.settimeout(None)
    encoding: str = agreed["negotiated_encoding"]
    peer.sendall(encode(CAPS, agreed, encoding))
    return encoding


def start(config: Json) -> Role:
    """Starts the role."""

    def session(peer: socket.socket) -> None:
        if handshake(peer, config):
            while peer.recv(4096):
                pass

    return Role({"ncp": listen(session)})
