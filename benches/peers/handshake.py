"""The handshake rules that the generated vectors touch. As a program, an adapter for them."""

import json
import sys
from typing import Any

Json = dict[str, Any]

PREAMBLE_HEX = b"NPS/1.0\n".hex()
EXTENSION = "binary_vector.v1"


def version(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split("."))


def refuse(status: str, error: str) -> Json:
    return {"action": "error_close", "emit_error": True, "status": status, "error": error}


def handshake(case: Json) -> Json:
    server, transport = case["server"], case["transport"]
    silent = {"action": "silent_close", "emit_error": False}
    if transport["preamble_elapsed_ms"] >= server["preamble_timeout_ms"]:
        return silent
    if transport["preamble_hex"] != PREAMBLE_HEX:
        return {**silent, "diagnostic_error": "NCP-PREAMBLE-INVALID"}
    if (
        transport["first_frame_type"] != "0x06"
        or transport["first_frame_tier"] != "json"
        or transport["first_frame_encrypted"]
        or transport["first_frame_extended"]
        or transport["hello_payload_length"] > server["max_hello_payload"]
        or transport["hello_elapsed_ms"] >= server["hello_timeout_ms"]
    ):
        return silent
    return negotiate(case["hello"], server)


def negotiate(hello: Json, server: Json) -> Json:
    highest = min(hello["nps_version"], server["nps_version"], key=version)
    if version(highest) < max(version(hello["min_version"]), version(server["min_version"])):
        return refuse("NPS-PROTO-VERSION-INCOMPATIBLE", "NCP-VERSION-INCOMPATIBLE")
    encodings = [name for name in hello["supported_encodings"] if name in server["supported_encodings"]]
    stable = [name for name in encodings if name != EXTENSION]
    if not stable:
        return refuse("NPS-SERVER-ENCODING-UNSUPPORTED", "NCP-ENCODING-UNSUPPORTED")
    return {
        "action": "accept",
        "emit_error": False,
        "session_version": highest,
        "negotiated_encoding": stable[0],
        "enabled_encodings": [stable[0], *(name for name in encodings if name == EXTENSION)],
        "supported_protocols": [
            name for name in hello["supported_protocols"] if name in server["supported_protocols"]
        ],
        "max_frame_payload": min(hello["max_frame_payload"], server["max_frame_payload"]),
        "ext_support": hello["ext_support"] and server["ext_support"],
        "max_concurrent_streams": min(hello["max_concurrent_streams"], server["max_concurrent_streams"]),
    }


if __name__ == "__main__":
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], "output": handshake(request["input"])}), flush=True)
