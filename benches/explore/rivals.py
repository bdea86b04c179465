"""The searches that explore is measured against. Each calls two copies of the library in its own process.

python3 rivals.py splicer|atheris LIBRARY FOLDER SECONDS SEED [FILE POSITION]

The seeds are read from FOLDER, and every input is written there. With a mutant, it exits 1 on a difference.
"""

import functools
import importlib
import json
import os
import random
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from libraries import LIBRARIES, Request
from mutants import differ, load


def to_bytes(given: Any) -> bytes:
    """What a fuzzer should vary: the text that is parsed, or where there is none the input as JSON."""
    if "hex" in given:
        return bytes.fromhex(given["hex"])
    text: str = given["text"] if "text" in given else json.dumps(given, separators=(",", ":"))
    return text.encode()


def from_bytes(given: Any, data: bytes) -> Any:
    if "hex" in given:
        return {"hex": data.hex()}
    text = data.decode(errors="ignore")
    if "text" in given:
        return {**given, "text": text}
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def splice(suite: list[Request], seed: int, attempt: Callable[[Request, bytes], None]) -> None:
    """Replaces a short piece of one seed's text with a short piece of another's."""
    rng, texts = random.Random(seed), [to_bytes(given) for _, given in suite]
    while True:
        at, donor = rng.randrange(len(suite)), rng.choice(texts)
        start, source = rng.randint(0, len(texts[at])), rng.randint(0, len(donor))
        piece = donor[source : source + rng.choice((0, 1, 1, 2, 4, 8))]
        attempt(suite[at], texts[at][:start] + piece + texts[at][start + rng.choice((0, 0, 1, 1, 2, 4)) :])


def fuzz(suite: list[Request], seed: int, attempt: Callable[[Request, bytes], None], folder: Path) -> None:
    """The first two bytes choose the seed that gives the rest of the input."""
    atheris = importlib.import_module("atheris")
    corpus = folder / "corpus"
    corpus.mkdir()
    for at, (_, given) in enumerate(suite):
        (corpus / str(at)).write_bytes(at.to_bytes(2) + to_bytes(given))
    options = [sys.argv[0], str(corpus), f"-seed={seed}", "-verbosity=0"]
    atheris.Setup(options, lambda data: attempt(suite[int.from_bytes(data[:2]) % len(suite)], data[2:]))
    atheris.Fuzz()


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (4 << 30, 4 << 30))
    tool, name, folder, seconds, seed, *mutant = sys.argv[1:]
    library, stream = LIBRARIES[name], list[Request]()
    vectors = json.loads((Path(folder) / "suite.json").read_bytes())["vectors"]
    suite = [(vector["operation"], vector["input"]) for vector in vectors]
    original = load(library)
    instrument = None
    if tool == "atheris":
        atheris = importlib.import_module("atheris")
        instrument = functools.partial(atheris.patch_code, trace_dataflow=True)
    other = load(library, [(mutant[0], int(mutant[1]))] if mutant else [], instrument)
    deadline = 0.0

    def attempt(request: Request, data: bytes) -> None:
        nonlocal deadline
        deadline = deadline or time.process_time() + float(seconds)
        given = from_bytes(request[1], data)
        if given is not None:
            stream.append((request[0], given))
            if differ(original(request[0], given), other(request[0], given)) and mutant:
                os._exit(1)
        if time.process_time() > deadline:
            lines = (
                json.dumps({"operation": operation, "input": given}) + "\n" for operation, given in stream
            )
            (Path(folder) / "requests").write_text("".join(lines))
            os._exit(0)

    if tool == "atheris":
        fuzz(suite, int(seed), attempt, Path(folder))
    else:
        splice(suite, int(seed), attempt)


if __name__ == "__main__":
    main()
