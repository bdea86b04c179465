"""Faults and variations: named edits, made to the node's source as it is imported."""

import importlib.util
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SETS = ("faults", "held-out", "variations")


@dataclass(frozen=True)
class Change:
    """An entry of the file that `set` names."""

    name: str
    role: str
    does: str
    module: str
    edits: list[list[str]]
    set: str
    cases: list[str] | None = None

    @property
    def profile(self) -> str:
        """The suite that it measures."""
        return "l1" if self.role == "host" else "l2"

    @property
    def path(self) -> Path:
        """The file that it edits."""
        return HERE / "second_node" / f"{self.module}.py"

    def source(self) -> str:
        """That file's text with the edits made."""
        text = self.path.read_text(encoding="utf-8")
        for old, new in self.edits:
            if text.count(old) != 1:
                message = f"{self.name}: {old!r} must stand exactly once in {self.path.name}"
                raise ValueError(message)
            text = text.replace(old, new)
        return text


def load() -> list[Change]:
    """The faults and variations of every set."""
    changes = []
    for name in SETS:
        with (HERE / f"{name}.toml").open("rb") as file:
            [entries] = tomllib.load(file).values()
        changes += [Change(**entry, set=name) for entry in entries]
    return changes


def switch_on(name: str) -> None:
    """Loads the edited module in place of the real one. Call it before a role is imported."""
    change = {each.name: each for each in load()}[name]
    spec = importlib.util.spec_from_file_location(f"second_node.{change.module}", change.path)
    if spec is None:
        raise FileNotFoundError(change.path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    exec(compile(change.source(), change.path, "exec"), module.__dict__)  # noqa: S102
