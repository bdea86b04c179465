import io
import tomllib
from datetime import date, datetime, time
from typing import Any

from loop import serve

TYPES = {str: "string", int: "integer", float: "float", bool: "bool", date: "date-local", time: "time-local"}


def tagged(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: tagged(member) for key, member in value.items()}
    if isinstance(value, list):
        return [tagged(item) for item in value]
    if isinstance(value, datetime):
        return {"type": "datetime" if value.tzinfo else "datetime-local", "value": str(value)}
    return {
        "type": TYPES[type(value)],
        "value": str(value).lower() if isinstance(value, bool) else str(value),
    }


def decode(given: Any) -> Any:
    try:
        return {"value": tagged(tomllib.load(io.BytesIO(bytes.fromhex(given["toml_hex"]))))}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError):
        return {"error": True}


serve({"decode-toml": decode})
