"""An adapter for the NCP native handshake (NCP §2.6.1, §2.6.2), with one bug of your choice.

    python3 handshake.py [--fragile] [BUG]

The published vectors miss every bug here. With --fragile, the adapter exits when a member is missing.
"""

import json
import re
import sys
from typing import Any, TypeVar

T = TypeVar("T")
Members = dict[str, Any]

BUGS = (
    "preamble-deadline-inclusive",
    "preamble-deadline-ignored",
    "preamble-version-ignored",
    "short-preamble-admitted",
    "hello-deadline-early",
    "hello-deadline-of-preamble",
    "hello-deadline-counts-preamble",
    "hello-limit-exclusive",
    "hello-limit-of-session",
    "extended-ignored",
    "only-msgpack-refused",
    "low-frame-types-admitted",
    "hello-timeout-default",
    "hello-limit-default",
    "streams-default",
    "ext-default",
    "min-version-default",
    "range-end-exclusive",
    "server-minimum-ignored",
    "major-ignored",
    "versions-ordered-as-text",
    "server-encoding-order",
    "binary-vector-of-client",
    "protocols-repeated",
    "ncp-not-required",
    "encoding-checked-before-version",
    "protocols-checked-before-encoding",
    "zero-limit-accepted",
    "payload-floor",
    "streams-in-one-byte",
)
CHOSEN = [argument for argument in sys.argv[1:] if argument != "--fragile"]

PREAMBLE = b"NPS/1.0\n"
SILENT: Members = {"action": "silent_close", "emit_error": False}
BAD_VERSION: Members = {"status": "NPS-PROTO-VERSION-INCOMPATIBLE", "error": "NCP-VERSION-INCOMPATIBLE"}
BAD_ENCODING: Members = {"status": "NPS-SERVER-ENCODING-UNSUPPORTED", "error": "NCP-ENCODING-UNSUPPORTED"}


def bug(name: str) -> bool:
    return name in CHOSEN


def unless(name: str, right: T, wrong: T) -> T:
    return wrong if bug(name) else right


def refuse_preamble(server: Members, transport: Members) -> Members | None:
    received = bytes.fromhex(transport["preamble_hex"])
    limit = server.get("preamble_timeout_ms", 10_000) + unless("preamble-deadline-inclusive", 0, 1)
    is_late = transport.get("preamble_elapsed_ms", 0) >= limit
    is_short = len(received) < len(PREAMBLE)
    is_wrong = not received.startswith(PREAMBLE[: unless("preamble-version-ignored", 8, 4)])
    if is_late and not bug("preamble-deadline-ignored"):
        return SILENT
    if is_short:
        return None if bug("short-preamble-admitted") and PREAMBLE.startswith(received) else SILENT
    return {**SILENT, "diagnostic_error": "NCP-PREAMBLE-INVALID"} if is_wrong else None


def admits_first_frame(server: Members, transport: Members) -> bool:
    timeout = server.get("hello_timeout_ms", unless("hello-timeout-default", 5_000, 6_000))
    timeout -= unless("hello-deadline-early", 0, 1)
    if bug("hello-deadline-of-preamble"):
        timeout = min(timeout, server.get("preamble_timeout_ms", 10_000))
    elapsed = transport.get("hello_elapsed_ms", 0)
    elapsed += unless("hello-deadline-counts-preamble", 0, transport.get("preamble_elapsed_ms", 0))
    if elapsed >= timeout:
        return False
    limit = server.get("max_hello_payload", unless("hello-limit-default", 65_535, 65_536))
    limit -= unless("hello-limit-exclusive", 0, 1)
    if bug("hello-limit-of-session"):
        limit = min(limit, server.get("max_frame_payload", 65_535))
    frame_type = int(transport["first_frame_type"], 16)
    tier = transport.get("first_frame_tier", "json")
    return (
        unless("low-frame-types-admitted", frame_type == 0x06, frame_type <= 0x06)
        and unless("only-msgpack-refused", tier == "json", tier != "msgpack")
        and not transport.get("first_frame_encrypted")
        and (not transport.get("first_frame_extended") or bug("extended-ignored"))
        and transport.get("hello_payload_length", 0) <= limit
    )


def version(text: str) -> tuple[int, int]:
    if not re.fullmatch(r"[0-9]+\.[0-9]+", text):
        raise ValueError(text)
    major, minor = text.split(".")
    if max(int(major), int(minor)) >= 2**64:
        raise ValueError(text)
    return unless("major-ignored", int(major), 0), int(minor)


def shared_version(server: Members, hello: Members) -> str | None:
    highest = min(version(server["nps_version"]), version(hello["nps_version"]))
    minimums = [
        peer.get("min_version", unless("min-version-default", peer["nps_version"], "0.0"))
        for peer in unless("server-minimum-ignored", [server, hello], [hello])
    ]
    lowest = max(map(version, minimums))
    if bug("versions-ordered-as-text"):
        highest = version(min(server["nps_version"], hello["nps_version"]))
    is_shared = unless("range-end-exclusive", lowest <= highest, lowest < highest)
    return f"{highest[0]}.{highest[1]}" if is_shared else None


def common(preferred: list[str], other: list[str]) -> list[str]:
    return [name for name in preferred if name in other]


def negotiate(server: Members, hello: Members) -> Members:
    if not {"nps_version", "supported_encodings", "supported_protocols"} <= hello.keys():
        return SILENT
    try:
        session_version = shared_version(server, hello)
    except ValueError:
        session_version = None
    first, second = unless("server-encoding-order", (hello, server), (server, hello))
    encodings = common(first["supported_encodings"], second["supported_encodings"])
    stable = common(encodings, ["msgpack", "json"])
    protocols = common(hello["supported_protocols"], server["supported_protocols"])
    protocols = unless("protocols-repeated", list(dict.fromkeys(protocols)), protocols)

    def both(name: str, default: int) -> Any:
        return min(server.get(name, default), hello.get(name, default))

    payload = both("max_frame_payload", 65_535)
    streams = both("max_concurrent_streams", unless("streams-default", 32, 64))
    checks = [
        (session_version is not None, BAD_VERSION),
        (bool(stable), BAD_ENCODING),
        ("ncp" in protocols or bug("ncp-not-required"), BAD_VERSION),
        (min(payload, streams) > 0 or bug("zero-limit-accepted"), BAD_VERSION),
    ]
    order = unless("encoding-checked-before-version", [0, 1, 2, 3], [1, 0, 2, 3])
    for position in unless("protocols-checked-before-encoding", order, [0, 2, 1, 3]):
        holds, rejection = checks[position]
        if not holds:
            return {"action": "error_close", "emit_error": True, **rejection}
    offered = unless("binary-vector-of-client", encodings, hello["supported_encodings"])
    return {
        "action": "accept",
        "emit_error": False,
        "session_version": session_version,
        "negotiated_encoding": stable[0],
        "enabled_encodings": [stable[0], *common(["binary_vector.v1"], offered)],
        "supported_protocols": protocols,
        "max_frame_payload": unless("payload-floor", payload, max(payload, 1024)),
        "ext_support": both("ext_support", bug("ext-default")),
        "max_concurrent_streams": unless("streams-in-one-byte", streams, streams % 256),
    }


def handshake(given: Members) -> Members:
    server, transport = given.get("server", {}), given["transport"]
    if refusal := refuse_preamble(server, transport):
        return refusal
    return negotiate(server, given["hello"]) if admits_first_frame(server, transport) else SILENT


def is_complete(given: Members) -> bool:
    """Whether an input has all that the published vectors have at its stage."""
    sizes = {part: len(members) for part, members in given.items()}
    return sizes in [
        {"server": 3, "transport": 2},
        {"server": 3, "transport": 8},
        {"server": 10, "transport": 8, "hello": 7},
    ]


def main() -> None:
    if not set(CHOSEN) <= set(BUGS):
        sys.exit(f"the bugs are: {', '.join(BUGS)}")
    for line in sys.stdin:
        request = json.loads(line)
        if "--fragile" in sys.argv and not is_complete(request["input"]):
            sys.exit("a member is missing")
        reply: Members
        try:
            reply = {"output": handshake(request["input"])}
        except (KeyError, ValueError) as error:
            reply = {"error": repr(error)}
        print(json.dumps({"id": request["id"], **reply}), flush=True)


if __name__ == "__main__":
    main()
