"""Times vecrun beside its peers on generated inputs, and prints the tables of docs/project/performance.md."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from shlex import join

from measure import Command, run_once, side_by_side

BENCHES = Path(__file__).resolve().parent
ROOT = BENCHES.parent
PEERS = BENCHES / "peers"
PLAIN_RUNNER = PEERS / "libtest"
USER_CRATE = BENCHES / "user-crate"
ADAPTER = [sys.executable, str(PEERS / "handshake.py")]
PYTEST: list[str | Path] = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]

# The work, our command, the peer, its command, and how many times faster we aim to be.
Race = tuple[str, Command, str, Command, float]


def build(folder: Path, *targets: str, profile: str = "release") -> dict[str, Path]:
    """The programs of a crate, by target name."""
    command = [
        "cargo",
        "build",
        f"--profile={profile}",
        "--locked",
        "--message-format=json-render-diagnostics",
    ]
    command += targets
    output = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout
    messages = [json.loads(line) for line in output.splitlines()]
    return {
        message["target"]["name"]: Path(message["executable"])
        for message in messages
        if message.get("executable")
    }


class Benchmark:
    def __init__(self, inputs: Path, rounds: int, only: str, suites: Path | None) -> None:
        self.inputs, self.rounds, self.only, self.suites = inputs, rounds, only, suites
        self.log = inputs / "output.log"
        self.ours = build(ROOT, "--bin=vecrun", "--test=vectors", "--example=results")
        self.plain = build(PLAIN_RUNNER, "--test=vectors")["vectors"]

    def vecrun(self, *arguments: str | Path) -> Command:
        return Command([self.ours["vecrun"], *arguments])

    def vectors(self, name: str) -> dict[str, str]:
        """The variables by which vecrun and the peers find a file."""
        return dict.fromkeys(("VECRUN_PATH", "VECTORS"), str(self.inputs / name))

    def save(self, command: Command, name: str) -> Path:
        run_once(command, self.inputs / name)
        return self.inputs / name

    def races(self) -> Iterator[Race]:
        for work, file, command in (
            ("`vecrun run`", "100000.json", self.vecrun("run", "100000.json")),
            ("test target", "100000.json", Command([self.ours["vectors"]])),
            ("library", "100000.json", Command([self.ours["results"], "100000.json"])),
            ("indented, `vecrun run`", "indented.json", self.vecrun("run", "indented.json")),
            ("indented, test target", "indented.json", Command([self.ours["vectors"]])),
            ("indented, library", "indented.json", Command([self.ours["results"], "indented.json"])),
        ):
            large = self.vectors(file)
            ours, plain = replace(command, environment=large), Command([self.plain], large)
            yield (
                f"100,000 handshakes, {work}",
                ours,
                "plain libtest-mimic",
                plain,
                2 if "run" in work else 2.5,
            )
        medium, ours = self.vectors("10000.json"), self.vecrun("run", "10000.json")
        vitest = Command([ROOT / "node_modules/.bin/vitest", "run", "--root", PEERS], medium)
        yield "10,000 handshakes", ours, "vitest", vitest, 25
        pytest = Command([*PYTEST, "-p", "no:xdist", PEERS / "test_handshake.py"], medium)
        yield "10,000 handshakes", ours, "pytest", pytest, 100
        script = Command([sys.executable, PEERS / "notifications.py", "notifications.json"])
        yield (
            "5,000 signed notifications",
            self.vecrun("run", "notifications.json"),
            "Python script",
            script,
            3,
        )
        alone = Command([*ADAPTER], stdin=self.save(self.vecrun("requests", "50000.json"), "requests.jsonl"))
        through = self.vecrun("run", "50000.json", "--impl-cmd", join(ADAPTER))
        yield "50,000 through a Python adapter", through, "the adapter alone", alone, 1 / 1.5
        small = self.vectors("1000.json")
        nextest: list[str | Path] = ["cargo", "nextest", "run", "--release", "--test=vectors"]
        ours, theirs = (Command(nextest, small, folder=folder) for folder in (ROOT, PLAIN_RUNNER))
        yield "1,000 under nextest", ours, "plain libtest-mimic", theirs, 2

    def unoptimised_races(self) -> Iterator[Race]:
        medium = self.vectors("10000.json")
        plain = Command([build(PLAIN_RUNNER, "--test=vectors", profile="dev")["vectors"]], medium)
        for work, name, features in (
            ("a typed evaluator", "reference", "vecrun/nps"),
            ("a closure on `Value`", "closures", ""),
        ):
            program = build(USER_CRATE, f"--test={name}", f"--features={features}", profile="dev")[name]
            yield f"10,000 unoptimised, {work}", Command([program], medium), "plain libtest-mimic", plain, 1

    def daily_races(self) -> Iterator[Race]:
        for work, manner, jobs, target in (("waits", "wait", 8, 6), ("computes", "work", 2, 1.7)):
            adapter = f"PYTHONPATH={BENCHES} {sys.executable} -m peers.slow {manner}"
            many, one = (
                self.vecrun("run", "1000.json", "--shard=1/2", "--impl-cmd", adapter, f"--jobs={count}")
                for count in (jobs, 1)
            )
            yield f"500 cases, `--jobs {jobs}`, an adapter that {work}", many, "`--jobs 1`", one, target
        for suite, test in (("toml-test", "toml"), ("jsonpath", "jsonpath"), ("json-patch", "json_patch")):
            if self.suites:
                ours = self.vecrun("run", "--config", ROOT / f"adapters/public/{suite}.toml")
                pytest = [*PYTEST, f"{PEERS}/test_public.py::test_{test}"]
                variables = {"SUITES": str(self.suites), "SUITE": suite}
                yield suite, ours, "pytest", Command([*pytest, "-p", "no:xdist"], variables), 3
                yield suite, ours, "pytest -n 2", Command([*pytest, "-n", "2"], variables), 3

    def jobs(self, count: int) -> dict[str, Command]:
        file = f"{count}.json"
        requests = self.save(self.vecrun("requests", file), "requests.jsonl")
        answers = self.save(Command([*ADAPTER], stdin=requests), f"{count}.jsonl")
        report = self.save(
            self.vecrun("run", file, "--answers", answers, "--name=python", "--format=json"),
            f"{count}-report.json",
        )
        wrong = self.inputs / f"{count}-wrong.jsonl"
        with answers.open() as lines, wrong.open("w") as out:
            out.writelines(
                line.replace("action", "act") if at % 10 == 0 else line for at, line in enumerate(lines)
            )
        named = self.vecrun("run", file, "--answers", wrong, "--name=python", "--format=json")
        worse = self.save(replace(named, status=1), f"{count}-worse.json")
        accept = join([str(self.ours["vecrun"]), "accept", file, "--answers", str(wrong), "--known-failures"])
        run_once(Command(["sh", "-c", f"{accept} {count}.toml"]), self.log)
        explore = self.vecrun("explore", file, "--impl-cmd", join(ADAPTER), "--tries=5000", "--seconds=600")
        formats = ("json", "junit", "markdown", "html")
        return {
            "`run`, one file": self.vecrun("run", file),
            "`run`, 20 vectors a file": self.vecrun("run", f"{count}-split"),
            "`run --exact`, one case": self.vecrun(
                "run", file, "--exact", f"--filter={file}::generated.000500"
            ),
            "`run --answers`": self.vecrun("run", file, "--answers", answers),
            **{f"`run --format {name}`": self.vecrun("run", file, "--format", name) for name in formats},
            "`report --format html`": self.vecrun("report", report, "--format=html"),
            "`run --answers`, one case in ten wrong": replace(
                self.vecrun("run", file, "--answers", wrong), status=1
            ),
            "`accept` on those": Command(["sh", "-c", f"rm -f new.toml; exec {accept} new.toml"]),
            "`accept` again": Command(["sh", "-c", f"exec {accept} {count}.toml"]),
            "`diff` with those": replace(self.vecrun("diff", report, worse), status=1),
            "`list`": self.vecrun("list", file),
            "`requests`": self.vecrun("requests", file),
            "`lint`": self.vecrun("lint", file),
            "`fill`": self.vecrun("fill", f"{count}-unfilled.json", "--out=filled.json", "--force"),
            # The adapter knows only the rules that the vectors touch, so there are disagreements to find.
            "`explore`, 5,000 tries": replace(explore, status=1),
        }

    def print_races(self) -> None:
        print("| Work | vecrun | Peer | Its cost | Times faster | Target |\n|---|---|---|---|---|---|")
        for work, command, peer, peer_command, target in chain(
            self.races(), self.unoptimised_races(), self.daily_races()
        ):
            if self.only in work:
                ours, theirs = side_by_side([command, peer_command], self.rounds, self.log)
                ratio = theirs.seconds / ours.seconds
                verdict = "met" if ratio >= target else "**missed**"
                print(
                    f"| {work} | {ours} | {peer} | {theirs} | {ratio:.2f} | {target:.3g}, {verdict} |",
                    flush=True,
                )

    def print_scaling(self) -> None:
        print("\n| Command | 10,000 vectors | 100,000 vectors | Growth |\n|---|---|---|---|")
        medium, large = self.jobs(10_000), self.jobs(100_000)
        for name in filter(lambda name: self.only in name, medium):
            before, after = side_by_side([medium[name], large[name]], self.rounds, self.log)
            print(f"| {name} | {before} | {after} | {after.seconds / before.seconds:.1f} |", flush=True)

    def print_latency(self, corpus: Path) -> None:
        print("\n| The published NPS corpus | Cost |\n|---|---|")
        commands = {
            "all": self.vecrun("run", corpus),
            "one case": self.vecrun("run", corpus, "--filter=ncp.header.003"),
        }
        for name, cost in zip(
            commands, side_by_side([*commands.values()], self.rounds, self.log), strict=True
        ):
            print(f"| {name} | {cost} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each command")
    parser.add_argument("--only", default="", help="time only the rows whose first cell contains this")
    parser.add_argument("--corpus", type=Path, help="a folder with the published NPS vectors, to time too")
    parser.add_argument(
        "--suites", type=Path, help="the folder of public suites that adapters/public runs, to time too"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own: a child's peak memory starts from that of its parent.
        subprocess.run([sys.executable, BENCHES / "generate.py", folder, str(options.seed)], check=True)
        benchmark = Benchmark(
            Path(folder), options.rounds, options.only, options.suites and options.suites.resolve()
        )
        size = (Path(folder) / "100000.json").stat().st_size
        print(f"The file of 100,000 handshakes is {size / 2**20:.0f} MiB.\n")
        benchmark.print_races()
        benchmark.print_scaling()
        if options.corpus:
            benchmark.print_latency(options.corpus.resolve())


if __name__ == "__main__":
    main()
