"""Private copies of an installed library, with mutations applied as it is imported."""

import ast
import atexit
import functools
import json
import os
import random
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from libraries import Library, Malformed, Request
from mutations import sites

# A source file, and the position of a mutation among its sites.
Mutant = tuple[str, int]
# The output as JSON text, or None if the input is malformed.
Answerer = Callable[[str, Any], str | None]

# An answer that takes two ticks of CPU time is a hang.
TICK = 0.1
# Where the library itself runs out of something, two copies of it may differ by chance.
UNSTEADY = {f'{{"raised": "{name}"}}' for name in ("Hang", "RecursionError", "MemoryError")}
ENCODER = json.JSONEncoder(allow_nan=False)


class Hang(BaseException):
    pass


class Watch:
    """Ends a call that loops, at no cost to one that does not."""

    def __init__(self) -> None:
        self.call: object = None
        self.seen: object = None
        signal.signal(signal.SIGVTALRM, self.tick)
        signal.setitimer(signal.ITIMER_VIRTUAL, TICK, TICK)
        atexit.register(signal.setitimer, signal.ITIMER_VIRTUAL, 0)

    def tick(self, *_: object) -> None:
        if self.call is not None and self.call is self.seen:
            self.call = None
            raise Hang
        self.seen = self.call


watch = functools.cache(Watch)


@functools.cache
def parsed(path: str) -> tuple[ast.Module, list[tuple[ast.AST, ast.AST, str]]]:
    tree = ast.parse(Path(path).read_bytes())
    return tree, list(sites(tree))


@functools.cache
def compiled(path: str, positions: tuple[int, ...]) -> CodeType:
    tree, known = parsed(path)
    # Each node takes on its replacement for the time of the compilation.
    saved = [(known[at][0], type(known[at][0]), dict(vars(known[at][0]))) for at in positions]
    for node, other, _ in (known[at] for at in positions):
        node.__class__ = type(other)
        vars(node).update(vars(other))
    try:
        with warnings.catch_warnings(action="ignore"):
            return compile(tree, path, "exec", dont_inherit=True)
    finally:
        for node, kind, fields in saved:
            node.__class__ = kind
            vars(node).update(fields)


def describe(mutant: Mutant) -> str:
    node, other, _ = parsed(mutant[0])[1][mutant[1]]
    sides = [ast.unparse(side).splitlines()[0] for side in (node, other)]
    start = max(len(os.path.commonprefix(sides)) - 35, 0)
    before, after = (side[start : start + 70] for side in sides)
    return f"{Path(mutant[0]).name}:{vars(node)['lineno']}: {before}  ->  {after}"


def load(
    library: Library, mutants: Sequence[Mutant] = (), hook: Callable[[CodeType], CodeType] | None = None
) -> Answerer:
    """A copy of the library that shares nothing with another. The code of each module passes through `hook`."""

    class Loader(SourceFileLoader):
        def get_code(self, fullname: str) -> CodeType | None:
            positions = tuple(position for path, position in mutants if path == self.path)
            code = compiled(self.path, positions) if positions else super().get_code(fullname)
            return hook(code) if hook and code else code

    class Finder:
        def find_spec(
            self, name: str, path: Sequence[str] | None, target: object = None
        ) -> ModuleSpec | None:
            spec = PathFinder.find_spec(name, path) if name.split(".")[0] in library.packages else None
            if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
                spec.loader = Loader(name, spec.origin)
            return spec

    finder = Finder()
    sys.meta_path.insert(0, finder)
    try:
        return bind(library)
    finally:
        sys.meta_path.remove(finder)


def imported(library: Library, mutants: Sequence[Mutant]) -> Answerer | None:
    """Like `load`, but None if the mutations break the import."""
    try:
        return load(library, mutants)
    except Exception:  # noqa: BLE001
        return None


def bind(library: Library) -> Answerer:
    """Imports the library anew."""
    for name in [name for name in sys.modules if name.split(".")[0] in library.packages]:
        del sys.modules[name]
    call, rejection = library.bind()
    timer = watch()

    def answer(operation: str, given: Any) -> str | None:
        try:
            timer.call = object()
            value = call(operation, given)
        except Malformed:
            return None
        except rejection:
            return '{"rejected": true}'
        except (Exception, Hang) as error:  # noqa: BLE001 (whatever a mutant raises is its answer)
            return f'{{"raised": "{type(error).__name__}"}}'
        finally:
            timer.call = None
        try:
            return ENCODER.encode({"value": value})
        except (TypeError, ValueError, RecursionError):
            return '{"raised": "not JSON"}'

    return answer


def survivors(library: Library, suite: list[Request], most: int) -> tuple[list[Mutant], int]:
    """Random mutants that answer the whole suite as the library does, and how many were drawn.

    They are drawn from module level and from the functions that the suite enters.
    """
    files: list[str] = []

    def note(code: CodeType) -> CodeType:
        files.append(code.co_filename)
        return code

    original, entered = load(library, hook=note), set()
    sys.setprofile(lambda frame, *_: entered.add((frame.f_code.co_filename, frame.f_code.co_name)))
    cases = [(request, original(*request)) for request in suite]
    sys.setprofile(None)
    drawn = [
        (path, position)
        for path in sorted({path for path, _ in entered} & set(files))
        for position, (*_, function) in enumerate(parsed(path)[1])
        if not function or (path, function) in entered
    ]
    random.Random(0).shuffle(drawn)
    found: list[Mutant] = []
    for count, mutant in enumerate(drawn):
        if len(found) == most:
            return found, count
        if (answer := imported(library, [mutant])) is None:
            continue
        killer = next((at for at, (request, output) in enumerate(cases) if answer(*request) != output), None)
        if killer is None:
            found.append(mutant)
        else:
            cases.insert(0, cases.pop(killer))
    return found, len(drawn)


def differ(left: str | None, right: str | None) -> bool:
    """As vecrun compares: the order of members and the spelling of numbers do not count."""

    def value(text: str | None) -> Any:
        return json.loads(text or "null", parse_int=lambda n: (int(n),), parse_float=lambda n: (float(n),))

    return left != right and value(left) != value(right)


class Judge:
    """Finds the mutants that a stream of inputs tells from the library.

    For speed, many mutations are applied to one copy. Only where that copy differs is each tried alone.
    """

    def __init__(self, library: Library, suite: list[Request], mutants: list[Mutant]) -> None:
        self.library, self.original = library, load(library)
        self.alone = {mutant: load(library, [mutant]) for mutant in mutants}
        cases = [(request, self.original(*request)) for request in suite]
        # Two mutations of one line may undo each other, so they are kept apart.
        groups: list[list[Mutant]] = []
        for mutant in mutants:
            free = (group for group in groups if all(line(other) != line(mutant) for other in group))
            if (group := next(free, None)) is None:
                groups.append([mutant])
            else:
                group.append(mutant)
        self.groups = [part for group in groups for part in self.passing(group, cases)]

    def passing(self, group: list[Mutant], cases: list[tuple[Request, str | None]]) -> list[list[Mutant]]:
        answer = imported(self.library, group)
        if len(group) == 1 or (answer and all(answer(*request) == output for request, output in cases)):
            return [group]
        return self.passing(group[::2], cases) + self.passing(group[1::2], cases)

    def found(self, stream: list[Request]) -> dict[Mutant, int]:
        """The position of the first input that shows each mutant."""
        found: dict[Mutant, int] = {}
        cases = [(at, request, self.original(*request)) for at, request in enumerate(stream)]
        cases = [case for case in cases if case[2] is not None and case[2] not in UNSTEADY]
        work = [(group, 0) for group in self.groups]
        while work:
            group, start = work.pop()
            answer = load(self.library, group)
            for index in range(start, len(cases)):
                at, request, output = cases[index]
                if not differ(output, answer(*request)):
                    continue
                shown = [mutant for mutant in group if differ(output, self.alone[mutant](*request))]
                found.update(dict.fromkeys(shown, at))
                rest = [mutant for mutant in group if mutant not in shown]
                work += [(part, index + 1) for part in ([rest] if shown else [rest[::2], rest[1::2]]) if part]
                break
        return found


def line(mutant: Mutant) -> tuple[str, int]:
    return mutant[0], vars(parsed(mutant[0])[1][mutant[1]][0])["lineno"]
