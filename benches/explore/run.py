"""Counts the mutants of real libraries that each search finds. docs/project/search.md has the method."""

import argparse
import contextlib
import json
import os
import random
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from statistics import mean

from libraries import LIBRARIES, Request
from mutants import Judge, Mutant, describe, load, survivors

HERE = Path(__file__).parent
# Sets and dictionaries of strings have one order in every process.
ENVIRONMENT = {**os.environ, "PYTHONHASHSEED": "0"}


def cpu_seconds(process: int | str) -> float:
    """Those of a process and of the children that it has reaped; none if it has been reaped itself."""
    try:
        fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return 0
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


def within_budget(command: list[str], folder: Path, seconds: float) -> int:
    """Interrupts vecrun once it and its adapters have used so much CPU time, not counting their first start."""
    (folder / "started").write_text("")
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env=ENVIRONMENT)
        while process.poll() is None:
            adapters = [line.split() for line in (folder / "started").read_text().splitlines()]
            free = sum(float(start) for _, start in adapters[: command.count("--impl-cmd")])
            if cpu_seconds(process.pid) + sum(cpu_seconds(pid) for pid, _ in adapters) - free > seconds:
                process.send_signal(signal.SIGINT)
                break
            time.sleep(0.02)
        return process.wait()


def read_requests(path: Path, member: str | None = None) -> list[Request]:
    data = path.read_bytes()
    items = json.loads(data)[member] if member else map(json.loads, data.split(b"\n")[:-1])
    return [(item["operation"], item["input"]) for item in items]


class Bench:
    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name, self.options, library = name, options, LIBRARIES[name]
        self.folder: Path = options.work.resolve() / name
        self.folder.mkdir(parents=True, exist_ok=True)
        suite, answer = list(library.suite(options.vectors)), load(library)
        vectors = [
            {"id": str(at), "operation": request[0], "input": request[1], "expected": json.loads(output)}
            for at, request in enumerate(suite)
            if (output := answer(*request))
        ]
        (self.folder / "suite.json").write_text(json.dumps({"layout": "vecrun", "vectors": vectors}))
        kept = self.folder / f"mutants-{options.mutants}.json"
        if not kept.exists():
            kept.write_text(json.dumps(survivors(library, suite, options.mutants)))
        mutants, self.drawn = json.loads(kept.read_text())
        self.mutants: list[Mutant] = [(path, position) for path, position in mutants]
        self.judge = Judge(library, suite, self.mutants)

    def adapter(self, *arguments: str) -> list[str]:
        command = [sys.executable, "-B", str(HERE / "adapter.py"), self.name, str(self.folder), *arguments]
        return ["--impl-cmd", "exec " + shlex.join(command)]

    def search(self, tool: str, seed: int, mutant: Mutant | None = None) -> int:
        """Runs a search, which leaves its inputs in the folder, and returns its exit status."""
        for name in ("requests", "grown.json"):
            (self.folder / name).unlink(missing_ok=True)
        shutil.rmtree(self.folder / "corpus", ignore_errors=True)
        seconds, which = self.options.seconds, [str(part) for part in mutant or ()]
        if tool in ("splicer", "atheris"):
            arguments = [
                str(HERE / "rivals.py"),
                tool,
                self.name,
                str(self.folder),
                str(seconds),
                str(seed),
                *which,
            ]
            command = [sys.executable, "-B", *arguments]
            return subprocess.run(command, env=ENVIRONMENT, capture_output=True, check=False).returncode
        verb = "grow" if tool == "grow" else "explore"
        vecrun = self.options.released if tool == "released" else self.options.vecrun
        bound = ["--tries", str(self.options.tries)] if self.options.tries else ["--seconds", "3600"]
        command = [str(vecrun.resolve()), verb, "suite.json", "--seed", str(seed), *bound]
        command += self.adapter("--record")
        command += ["--out", "grown.json"] if tool == "grow" else self.adapter(*which)
        return within_budget(command, self.folder, float("inf") if self.options.tries else seconds)

    def measure(self, tool: str, seed: int) -> dict[str, tuple[int, set[Mutant]]]:
        """How many inputs a tool gave, and which mutants they show."""
        self.search(tool, seed)
        streams = {tool: read_requests(self.folder / "requests")}
        if tool == "grow":
            grown = read_requests(self.folder / "grown.json", "vectors")
            seeds = len(read_requests(self.folder / "suite.json", "vectors"))
            streams = {tool: grown, "random": random.Random(seed).sample(streams[tool][seeds:], len(grown))}
        return {name: (len(stream), set(self.judge.found(stream))) for name, stream in streams.items()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", nargs="+", choices=["tuning", "held-out", *LIBRARIES])
    parser.add_argument(
        "--tools", nargs="+", default=["explore", "splicer", "atheris"], help="or grow, released"
    )
    parser.add_argument("--vecrun", type=Path, default=HERE / "../../target/release/vecrun")
    parser.add_argument("--released", type=Path, help="another vecrun, for the tool `released`")
    parser.add_argument("--vectors", type=Path, default=HERE / "../../../shared/vectors")
    parser.add_argument("--work", type=Path, default=HERE / "../../target/explore-bench")
    parser.add_argument("--seconds", type=float, default=3, help="CPU time of one search")
    parser.add_argument("--tries", type=int, help="for vecrun, in place of --seconds")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--mutants", type=int, default=80, help="the most for one library")
    parser.add_argument("--direct", type=int, default=0, help="also search so many mutants one by one")
    parser.add_argument("--missed", action="store_true", help="list the mutants that the first tool missed")
    return parser.parse_args()


def main(options: argparse.Namespace) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, resource.RLIM_INFINITY))
    for name, library in LIBRARIES.items():
        if not {name, "held-out" if library.is_held_out else "tuning"} & set(options.libraries):
            continue
        bench, results = Bench(name, options), dict[str, list[tuple[int, set[Mutant]]]]()
        for tool in options.tools:
            for seed in options.seeds:
                for title, result in bench.measure(tool, seed).items():
                    results.setdefault(title, []).append(result)
        ever = {tool: set().union(*(found for _, found in runs)) for tool, runs in results.items()}
        shown = set().union(*ever.values())
        print(
            f"{name}: {len(bench.mutants)} of {bench.drawn} mutants pass the suite; {len(shown)} ever found"
        )
        for tool, runs in results.items():
            counts = [len(found) for _, found in runs]
            print(f"  {tool:9}{mean(counts):5.1f} {counts} in {mean(size for size, _ in runs):.0f} inputs")
        for tool in options.tools if options.direct else []:
            sample = bench.mutants[: options.direct]
            direct = sum(bench.search(tool, options.seeds[0], mutant) == 1 for mutant in sample)
            shared = len(results[tool][0][1] & set(sample))
            print(
                f"  {tool}, first {len(sample)} mutants: {direct} one by one, {shared} on the shared stream"
            )
        for mutant in sorted(set(bench.mutants) - ever[options.tools[0]]) if options.missed else []:
            print(f"    missed{' (found by another)' if mutant in shown else ''}: {describe(mutant)}")
        sys.stdout.flush()


if __name__ == "__main__":
    options = parse_options()
    # A mutant may turn a library's warnings on.
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stderr(nowhere):
        main(options)
