"""Measures vecrun's node scenarios: every fault must be caught, and every variation accepted."""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from changes import HERE, SETS, Change, load

CASES_OF_ROLE = {
    "host": ["TC-N1-"],
    "anchor": ["TC-N2-Anchor", *(f"TC-N2-HA-0{each}" for each in "1234569")],
    "registry": ["TC-N2-HA-07", "TC-N2-HA-08"],
    "ingress": ["TC-N2-Tls"],
    "bridge": ["TC-N2-BridgeIn"],
    "service": [f"TC-N2-AaaS-0{each}" for each in "123456"],
    "worker": ["TC-N2-AaaS-07"],
}
# This case listens on a fixed port, so only one run at a time may play it.
FIXED_PORT_CASE = "TC-N1-NCP-03"
FIXED_PORT = threading.Lock()


class BrokenRunError(Exception):
    """A run that says nothing about the scenarios, such as one in which the node crashed."""


@dataclass
class Player:
    """A vecrun binary and the scenarios that it plays."""

    vecrun: Path
    scenarios: Path

    def failures(self, change: str, cases: list[str]) -> list[str]:
        """Plays cases against the changed node. Returns the criteria that were not met."""
        command = [str(self.vecrun), "run", str(self.scenarios), "--impl", "second", "--format", "json"]
        command += [f"--filter={each}" for each in cases]
        turn = FIXED_PORT if any(each in FIXED_PORT_CASE for each in cases) else contextlib.nullcontext()
        with turn, tempfile.TemporaryDirectory() as folder:
            log = Path(folder, "crashes")
            log.touch()
            environment = os.environ | {
                "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
                "SECOND_NODE_CHANGE": change,
                "SECOND_NODE_LOG": str(log),
            }
            run = subprocess.run(
                command, cwd=HERE, env=environment, capture_output=True, text=True, check=False
            )
            if crash := log.read_text(encoding="utf-8"):
                raise BrokenRunError(crash)
        try:
            results = json.loads(run.stdout)["cases"]
        except ValueError:
            raise BrokenRunError(run.stderr) from None
        if unplayed := [case for case in cases if not any(case in each["name"] for each in results)]:
            raise BrokenRunError(f"no scenario for {', '.join(unplayed)}")
        unmet = []
        for result in results:
            name = result["name"].rpartition("::")[2]
            if result["status"] == "fail":
                differences = result.get("differences") or [{"pointer": "", "actual": result.get("reason")}]
                unmet += [f"{name}{each['pointer']}: {each.get('actual')}" for each in differences]
            elif result["status"] != "pass":
                raise BrokenRunError(f"{name}: {result['status']}: {result.get('reason')}")
        return unmet

    def judge(self, change: Change) -> tuple[str, str]:
        """The verdict on a fault or a variation, and what a reader needs to follow it up."""
        try:
            unmet = self.failures(change.name, cases_of(change))
        except BrokenRunError as error:
            return "broken", str(error)
        if change.set != "variations":
            return ("caught", unmet[0]) if unmet else ("survived", change.does)
        return ("refused", "\n    ".join([change.does, *unmet])) if unmet else ("accepted", "")


def cases_of(change: Change) -> list[str]:
    """The filters that select the cases to play."""
    return change.cases or CASES_OF_ROLE[change.role]


def main() -> int:
    """Plays the selected changes. Returns the exit status."""
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Selections add up. With none, all is played."
    )
    parser.add_argument("vecrun", type=Path, help="the binary")
    parser.add_argument("--set", choices=SETS, nargs="+", default=[], help="select these files")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="NAME", help="select these faults or variations"
    )
    parser.add_argument("--profile", choices=["l1", "l2"], default="l2", help="the suite (default: l2)")
    parser.add_argument("--scenarios", type=Path, help="their folder (default: vectors/node-PROFILE)")
    parser.add_argument("--jobs", type=int, default=3, help="how many runs at once (default: 3)")
    options = parser.parse_args()

    changes = [each for each in load() if each.profile == options.profile]
    if unknown := set(options.only) - {each.name for each in changes}:
        parser.error(f"no such fault or variation in {options.profile}: {', '.join(sorted(unknown))}")
    if options.set or options.only:
        changes = [each for each in changes if each.name in options.only or each.set in options.set]

    # A failure shows a fault only if the same cases pass without it.
    scenarios = options.scenarios or HERE.parents[1] / f"vectors/node-{options.profile}"
    player = Player(options.vecrun.resolve(), scenarios.resolve())
    try:
        unmet = player.failures("", sorted({case for each in changes for case in cases_of(each)}))
    except (BrokenRunError, OSError) as error:
        unmet = [str(error)]
    if unmet:
        print("the unchanged node does not pass:", *unmet, sep="\n    ", file=sys.stderr)
        return 2

    counts: dict[str, Counter[str]] = {}
    with ThreadPoolExecutor(options.jobs) as pool:
        for change, (verdict, detail) in zip(changes, pool.map(player.judge, changes), strict=True):
            counts.setdefault(change.set, Counter())[verdict] += 1
            print(f"{verdict:8} {change.name}" + (f": {detail}" if detail else ""), flush=True)
    for group, count in sorted(counts.items()):
        print(f"{group}: " + ", ".join(f"{number} {verdict}" for verdict, number in sorted(count.items())))
    return 0 if all(set(count) <= {"caught", "accepted"} for count in counts.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
