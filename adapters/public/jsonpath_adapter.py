from typing import Any

import jsonpath_rfc9535 as jsonpath

from loop import serve


def query(given: Any) -> Any:
    try:
        compiled = jsonpath.compile(given["selector"])
    except jsonpath.JSONPathError:
        return {"invalid_selector": True}
    nodes = compiled.find(given.get("document"))
    return {"result": nodes.values(), "result_paths": nodes.paths()}


serve({"query": query})
