"""Times whole commands."""

import os
import statistics
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Command:
    arguments: list[str | Path]
    environment: dict[str, str] = field(default_factory=dict)
    stdin: Path = Path(os.devnull)
    folder: Path | None = None
    status: int = 0


@dataclass(frozen=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.3f} s, {self.mebibytes:.0f} MiB"


def run_once(command: Command, log: Path) -> Cost:
    """The cost of one run, which must end with the command's status. Its output goes to `log`."""
    with command.stdin.open("rb") as stdin, log.open("wb") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command.arguments,
            env={**os.environ, **command.environment},
            cwd=command.folder or log.parent,
            stdin=stdin,
            stdout=output,
            stderr=output,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != command.status:
        raise SystemExit(f"{command.arguments} exited with {process.returncode}:\n{log.read_text()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def side_by_side(commands: list[Command], rounds: int, log: Path) -> list[Cost]:
    """Each command's median time and highest memory. They take turns, so that noise hits all alike."""
    runs = [[run_once(command, log) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs))
        for costs in zip(*runs, strict=True)
    ]
