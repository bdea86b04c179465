"""Three public suites in $SUITES, each as a library's own parametrised pytest would run it."""

import json
import math
import os
from collections.abc import Callable
from datetime import date, datetime, time
from pathlib import Path
from typing import Any

import pytest

SUITES = Path(os.environ["SUITES"])
READERS: dict[str, Callable[[str], Any]] = {
    "string": str,
    "integer": int,
    "float": float,
    "bool": lambda text: text == "true",
    "datetime": datetime.fromisoformat,
    "datetime-local": datetime.fromisoformat,
    "date-local": date.fromisoformat,
    "time-local": time.fromisoformat,
}


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Reads only the suite that $SUITE names, as a library has only its own."""
    cases: list[Any] = []
    match os.environ["SUITE"], metafunc.function.__name__:
        case "toml-test", "test_toml":
            names = (SUITES / "toml-test/files-toml-1.0.0").read_text().split()
            cases = [name for name in names if name.endswith(".toml")]
        case "jsonpath", "test_jsonpath":
            cases = json.loads((SUITES / "jsonpath/cts.json").read_bytes())["tests"]
        case "json-patch", "test_json_patch":
            files = [json.loads(path.read_bytes()) for path in (SUITES / "json-patch").glob("*.json")]
            cases = [case for file in files for case in file if "patch" in case and not case.get("disabled")]
    metafunc.parametrize("case", cases)


def agrees(value: Any, tagged: Any) -> bool:
    if isinstance(value, dict):
        return value.keys() == tagged.keys() and all(agrees(value[key], tagged[key]) for key in value)
    if isinstance(value, list):
        return len(value) == len(tagged) and all(map(agrees, value, tagged))
    expected = READERS[tagged["type"]](tagged["value"])
    return bool(value == expected) or (
        tagged["type"] == "float" and math.isnan(value) and math.isnan(expected)
    )


def test_toml(case: str) -> None:
    import tomllib

    path = SUITES / "toml-test" / case
    if case.startswith("invalid/"):
        with pytest.raises((tomllib.TOMLDecodeError, UnicodeDecodeError)):
            tomllib.loads(path.read_bytes().decode())
    elif path.read_bytes().startswith(b"\xef\xbb\xbf"):
        pytest.skip("tomllib takes no byte order mark")
    else:
        expected = json.loads(path.with_suffix(".json").read_bytes())
        assert agrees(tomllib.loads(path.read_bytes().decode()), expected)


def test_jsonpath(case: Any) -> None:
    import jsonpath_rfc9535 as jsonpath

    if case.get("invalid_selector"):
        with pytest.raises(jsonpath.JSONPathError):
            jsonpath.compile(case["selector"])
    else:
        nodes = jsonpath.find(case["selector"], case["document"])
        assert nodes.values() in case.get("results", [case.get("result")])
        assert nodes.paths() in case.get("results_paths", [case.get("result_paths")])


def test_json_patch(case: Any) -> None:
    from jsonpatch import JsonPatchException, apply_patch
    from jsonpointer import JsonPointerException

    if "error" in case:
        with pytest.raises((JsonPatchException, JsonPointerException)):
            apply_patch(case["doc"], case["patch"])
    else:
        assert apply_patch(case["doc"], case["patch"]) == case["expected"]
