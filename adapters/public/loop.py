"""The loop that the Python adapters here share: one JSON request a line in, one reply a line out."""

import json
import sys
from collections.abc import Callable, Mapping
from typing import Any


def serve(operations: Mapping[str, Callable[[Any], Any]]) -> None:
    for line in sys.stdin.buffer:
        request = json.loads(line)
        reply = {"id": request["id"]}
        try:
            if operation := operations.get(request["operation"]):
                reply["output"] = operation(request["input"])
            else:
                reply["unsupported"] = "the library has no such function"
            text = json.dumps(reply, allow_nan=False)
        except Exception as error:  # noqa: BLE001 (a fault costs only its own case)
            text = json.dumps({"id": request["id"], "error": repr(error)})
        print(text, flush=True)
