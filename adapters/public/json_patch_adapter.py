from typing import Any

from jsonpatch import JsonPatchException, apply_patch
from jsonpointer import JsonPointerException

from loop import serve


def apply(given: Any) -> Any:
    try:
        return {"doc": apply_patch(given["doc"], given["patch"])}
    except (JsonPatchException, JsonPointerException):
        return {"error": True}


serve({"apply-patch": apply})
