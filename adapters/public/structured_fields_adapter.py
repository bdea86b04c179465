import json
from typing import Any

import http_sf

from loop import serve


def as_pairs(value: Any) -> Any:
    """The suite writes dictionaries and parameters as lists of pairs, to keep their order."""
    items = list(value.items()) if isinstance(value, dict) else value
    return [as_pairs(item) for item in items] if isinstance(items, list | tuple) else value


def parse(given: Any) -> Any:
    try:
        parsed = http_sf.parse(", ".join(given["raw"]).encode(), tltype=given["header_type"])
    except http_sf.StructuredFieldError:
        return {"failed": True}
    return {"value": json.loads(http_sf.to_json(as_pairs(parsed)))}


def serialise(given: Any) -> Any:
    # The library reads the suite's notation only as a whole test.
    [test] = http_sf.from_json(
        json.dumps([{"header_type": given["header_type"], "expected": given["value"]}])
    )
    try:
        return {"canonical": [http_sf.ser(test["expected"])]}
    except ValueError as error:
        # This is how the library says that the field is to be left out.
        return {"canonical": []} if "should not be emitted" in str(error) else {"failed": True}


serve({"parse-field": parse, "serialise-field": serialise})
