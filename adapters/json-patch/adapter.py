"""Answers `apply-patch` with Python's jsonpatch."""

import json
import sys
from typing import Any

from jsonpatch import JsonPatchException, apply_patch
from jsonpointer import JsonPointerException


def answer(given: dict[str, Any]) -> dict[str, Any]:
    try:
        return {"output": {"doc": apply_patch(given["doc"], given["patch"])}}
    except (JsonPatchException, JsonPointerException):
        return {"output": {"error": True}}


for line in sys.stdin.buffer:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], **answer(request["input"])}), flush=True)
