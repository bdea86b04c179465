"""A vecrun adapter: one JSON request a line in, one JSON reply a line out.

Standard output is for replies only. Log to standard error.
"""

import json
import sys
from collections.abc import Callable
from typing import Any


def parse_port(given: dict[str, Any]) -> dict[str, Any]:
    """An example. Yours calls the code under test, and only translates."""
    text = given["text"]
    if text.isascii() and text.isdigit() and int(text) <= 65535:
        return {"port": int(text)}
    return {"rejected": True}


OPERATIONS: dict[str, Callable[[Any], Any]] = {
    "parse-port": parse_port,
}


def answer(request: dict[str, Any]) -> dict[str, Any]:
    operation = OPERATIONS.get(request["operation"])
    if operation is None:
        return {"unsupported": f"no operation {request['operation']}"}
    try:
        return {"output": operation(request["input"])}
    except Exception as error:  # noqa: BLE001 (a fault costs only its own case)
        return {"error": repr(error)}


if __name__ == "__main__":
    for line in sys.stdin.buffer:
        request = json.loads(line)
        print(json.dumps({"id": request["id"], **answer(request)}), flush=True)
