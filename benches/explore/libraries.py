"""The libraries that are mutated: how to read each one's published suite, and how to call it.

The text that a library parses is the member `text` of an input, or `hex` if it is bytes.
"""

import contextlib
import csv
import importlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Request = tuple[str, Any]
Call = Callable[[str, Any], Any]


class Malformed(Exception):
    """The input is not what the operation takes."""


@dataclass(frozen=True)
class Library:
    # Top-level modules, all of whose code may be mutated.
    packages: tuple[str, ...]
    suite: Callable[[Path], Iterator[Request]]
    # Imports the library, and returns its caller and the exceptions with which it rejects an input.
    bind: Callable[[], tuple[Call, Any]]
    is_held_out: bool = False


def member(given: Any, name: str, kind: Any = object) -> Any:
    if not isinstance(given, dict) or name not in given or not isinstance(given[name], kind):
        raise Malformed(name)
    return given[name]


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def toml_suite(vectors: Path) -> Iterator[Request]:
    folder = vectors / "foreign/toml-test"
    for name in (folder / "files-toml-1.0.0").read_text().split():
        if name.endswith(".toml"):
            # A JSON string cannot hold the few files that are not UTF-8.
            with contextlib.suppress(UnicodeDecodeError):
                yield "parse", {"text": (folder / name).read_bytes().decode()}


def tagged(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: tagged(child) for name, child in value.items()}
    if isinstance(value, list):
        return [tagged(child) for child in value]
    return value if isinstance(value, str) else {"type": type(value).__name__, "value": str(value)}


def toml() -> tuple[Call, Any]:
    library = importlib.import_module("tomllib")
    return lambda _, given: tagged(library.loads(member(given, "text", str))), library.TOMLDecodeError


def tomlkit() -> tuple[Call, Any]:
    library, errors = importlib.import_module("tomlkit"), importlib.import_module("tomlkit.exceptions")
    return lambda _, given: tagged(library.parse(member(given, "text", str)).unwrap()), errors.TOMLKitError


def jsonpath_suite(vectors: Path) -> Iterator[Request]:
    for test in read_json(vectors / "foreign/jsonpath/cts.json")["tests"]:
        yield "query", {"text": test["selector"], "document": test.get("document")}


def jsonpath() -> tuple[Call, Any]:
    library = importlib.import_module("jsonpath_rfc9535")

    def call(_: str, given: Any) -> Any:
        nodes = library.find(member(given, "text", str), member(given, "document"))
        return {"values": nodes.values(), "paths": nodes.paths()}

    return call, library.JSONPathError


def python_jsonpath() -> tuple[Call, Any]:
    library = importlib.import_module("jsonpath")
    strict = library.JSONPathEnvironment(strict=True)

    def call(_: str, given: Any) -> Any:
        nodes = list(strict.finditer(member(given, "text", str), member(given, "document")))
        return {"values": [node.obj for node in nodes], "paths": [node.path for node in nodes]}

    return call, library.JSONPathError


def patch_suite(vectors: Path) -> Iterator[Request]:
    for path in sorted((vectors / "foreign/json-patch").glob("*.json")):
        for test in read_json(path):
            if "patch" in test and not test.get("disabled"):
                yield "apply", {"doc": test["doc"], "patch": test["patch"]}


def patch() -> tuple[Call, Any]:
    library, pointer = importlib.import_module("jsonpatch"), importlib.import_module("jsonpointer")

    def call(_: str, given: Any) -> Any:
        # A mutant may change its arguments.
        given = json.loads(json.dumps(given))
        return library.apply_patch(member(given, "doc"), member(given, "patch", list))

    return call, (library.JsonPatchException, pointer.JsonPointerException)


def location_suite(vectors: Path) -> Iterator[Request]:
    def rows(name: str) -> Iterator[list[str]]:
        lines = (vectors / "foreign/open-location-code" / name).read_text().splitlines()
        return csv.reader(line for line in lines if line and not line.startswith("#"))

    for row in rows("decoding.csv"):
        yield "decode", {"text": row[0]}
    for row in rows("encoding.csv"):
        yield "encode", {"lat": float(row[0]), "lng": float(row[1]), "length": int(row[4])}
    for row in rows("validityTests.csv"):
        yield "classify", {"text": row[0]}
    for code, lat, lng, short, direction in rows("shortCodeTests.csv"):
        if direction != "R":
            yield "shorten", {"text": code, "lat": float(lat), "lng": float(lng)}
        if direction != "S":
            yield "recover", {"text": short, "lat": float(lat), "lng": float(lng)}


def location() -> tuple[Call, Any]:
    library = importlib.import_module("openlocationcode.openlocationcode")

    def position(given: Any) -> list[float]:
        lat, lng = (member(given, name, (int, float)) for name in ("lat", "lng"))
        # The library brings a longitude into range 360 degrees at a time.
        if abs(lng) > 1e5:
            raise Malformed("lng")
        return [lat, lng]

    def call(operation: str, given: Any) -> Any:
        if operation == "encode":
            return library.encode(*position(given), member(given, "length", int))
        code = member(given, "text", str)
        if operation == "decode":
            area = library.decode(code)
            return [area.codeLength, area.latitudeLo, area.longitudeLo, area.latitudeHi, area.longitudeHi]
        if operation == "classify":
            return {
                "valid": library.isValid(code),
                "short": library.isShort(code),
                "full": library.isFull(code),
            }
        return (library.shorten if operation == "shorten" else library.recoverNearest)(code, *position(given))

    return call, ValueError


def fields_suite(vectors: Path) -> Iterator[Request]:
    for path in sorted((vectors / "foreign/structured-fields").glob("*.json")):
        for test in read_json(path):
            yield "parse", {"text": ", ".join(test["raw"]), "type": test["header_type"]}


def fields() -> tuple[Call, Any]:
    library = importlib.import_module("http_sf")

    def call(_: str, given: Any) -> Any:
        if member(given, "type") not in ("item", "list", "dictionary"):
            raise Malformed("type")
        value = library.parse(member(given, "text", str).encode(), tltype=given["type"])
        return {
            "parsed": json.loads(library.to_json(value)),
            "canonical": library.ser(value) if value else "",
        }

    return call, ValueError


def http_sfv() -> tuple[Call, Any]:
    library = importlib.import_module("http_sfv")

    def call(_: str, given: Any) -> Any:
        if member(given, "type") not in ("item", "list", "dictionary"):
            raise Malformed("type")
        value = library.structures[given["type"]]()
        value.parse(member(given, "text", str).encode())
        return {"parsed": value.to_json(), "canonical": str(value) if value else ""}

    return call, ValueError


def mustache_suite(vectors: Path) -> Iterator[Request]:
    yaml = importlib.import_module("yaml")
    for path in sorted((vectors / "foreign/mustache").glob("[a-z]*.yml")):
        for test in yaml.safe_load(path.read_bytes())["tests"]:
            yield (
                "render",
                {"text": test["template"], "data": test["data"], "partials": test.get("partials", {})},
            )


def mustache() -> tuple[Call, Any]:
    library = importlib.import_module("chevron")

    def call(_: str, given: Any) -> Any:
        template, partials = member(given, "text", str), member(given, "partials", dict)
        return library.render(template, member(given, "data"), partials_path=None, partials_dict=partials)

    return call, library.ChevronError


def pystache() -> tuple[Call, Any]:
    library = importlib.import_module("pystache")

    def call(_: str, given: Any) -> Any:
        renderer = library.Renderer(partials=member(given, "partials", dict))
        return renderer.render(member(given, "text", str), member(given, "data"))

    return call, library.parser.ParsingError


def url_suite(vectors: Path) -> Iterator[Request]:
    for test in read_json(vectors / "foreign/wpt-url/urltestdata.json"):
        if isinstance(test, dict) and not any("\ud800" <= letter <= "\udfff" for letter in test["input"]):
            yield "parse", {"text": test["input"], "base": test["base"]}


def url() -> tuple[Call, Any]:
    library = importlib.import_module("pywhatwgurl")
    parts = [
        "href",
        "origin",
        "protocol",
        "username",
        "password",
        "host",
        "hostname",
        "port",
        "pathname",
        "search",
        "hash",
    ]

    def call(_: str, given: Any) -> Any:
        parsed = library.URL(member(given, "text", str), member(given, "base", (str, type(None))))
        return {part: getattr(parsed, part) for part in parts}

    return call, ValueError


def rlp_suite(vectors: Path) -> Iterator[Request]:
    for test in read_json(vectors / "foreign/rlp/rlptest.json").values():
        yield "encode", {"item": test["in"]}
        yield "decode", {"hex": test["out"]}


def rlp() -> tuple[Call, Any]:
    library = importlib.import_module("rlp")

    def plain(item: Any) -> Any:
        return [plain(child) for child in item] if isinstance(item, list) else item.hex()

    def call(operation: str, given: Any) -> Any:
        if operation == "encode":
            return library.encode(member(given, "item")).hex()
        try:
            data = bytes.fromhex(member(given, "hex", str))
        except ValueError as error:
            raise Malformed("hex") from error
        return plain(library.decode(data))

    return call, library.RLPException


def schema_suite(vectors: Path) -> Iterator[Request]:
    for path in sorted((vectors / "foreign/json-schema").glob("*.json")):
        for group in read_json(path):
            for test in group["tests"]:
                yield "validate", {"schema": group["schema"], "data": test["data"]}


def schema() -> tuple[Call, Any]:
    library, referencing = importlib.import_module("jsonschema"), importlib.import_module("referencing")

    def call(_: str, given: Any) -> Any:
        # With a registry of its own, the library fetches nothing.
        validator = library.Draft202012Validator(
            member(given, "schema", (dict, bool)), registry=referencing.Registry()
        )
        return validator.is_valid(member(given, "data"))

    return call, referencing.exceptions.Unresolvable


def canonical_suite(vectors: Path) -> Iterator[Request]:
    for path in sorted((vectors / "foreign/jcs/input").glob("*.json")):
        yield "canonicalise", {"item": read_json(path)}


def canonical() -> tuple[Call, Any]:
    library = importlib.import_module("rfc8785")
    return lambda _, given: library.dumps(member(given, "item")).decode(), library.CanonicalizationError


LIBRARIES = {
    "tomllib": Library(("tomllib",), toml_suite, toml),
    "jsonpath-rfc9535": Library(("jsonpath_rfc9535",), jsonpath_suite, jsonpath),
    "jsonpatch": Library(("jsonpatch", "jsonpointer"), patch_suite, patch),
    "openlocationcode": Library(("openlocationcode",), location_suite, location),
    "http-sf": Library(("http_sf",), fields_suite, fields),
    "chevron": Library(("chevron",), mustache_suite, mustache),
    "pywhatwgurl": Library(("pywhatwgurl",), url_suite, url),
    "rlp": Library(("rlp",), rlp_suite, rlp),
    "tomlkit": Library(("tomlkit",), toml_suite, tomlkit, is_held_out=True),
    "python-jsonpath": Library(("jsonpath",), jsonpath_suite, python_jsonpath, is_held_out=True),
    "http_sfv": Library(("http_sfv",), fields_suite, http_sfv, is_held_out=True),
    "pystache": Library(("pystache",), mustache_suite, pystache, is_held_out=True),
    "jsonschema": Library(("jsonschema",), schema_suite, schema, is_held_out=True),
    "rfc8785": Library(("rfc8785",), canonical_suite, canonical, is_held_out=True),
}
