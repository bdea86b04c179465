"""Requires `vecrun explore` to find each planted bug, and the vectors of `vecrun grow` to catch each.

python3 check.py VECRUN VECTORS [SEED…]
"""

import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from handshake import BUGS

ADAPTER = Path(__file__).with_name("handshake.py")
# A bound on tries gives the same result on any machine.
BOUNDS = ["--tries", "6000", "--seconds", "120", "--timeout", "30"]


def adapter(*options: str) -> list[str]:
    return ["--impl-cmd", shlex.join([sys.executable, str(ADAPTER), *options])]


def faults(vecrun: str, vectors: str, options: list[str], seed: str, grown: Path) -> list[str]:
    """What goes wrong with the adapter that `options` make."""
    bugs = [option for option in options if option in BUGS]
    steps = {
        "the published vectors notice it": (["run", vectors, *adapter(*options)], 0),
        "the grown vectors are wrong about it": (["run", str(grown), *adapter(*bugs)], int(bool(bugs))),
        "explore is wrong about it": (
            ["explore", vectors, *adapter(*options), *BOUNDS, "--seed", seed, "--out", "found.json"],
            int(bool(options)),
        ),
    }
    if options:
        steps["the findings fail on the reference"] = (["run", "found.json"], 0)
        # The crashes of a fragile adapter are findings too, and must not hide its bug.
        steps["the findings do not show it"] = (["run", "found.json", *adapter(*(bugs or options))], 1)
    with tempfile.TemporaryDirectory() as folder:
        return [
            fault
            for fault, (arguments, status) in steps.items()
            if subprocess.run([vecrun, *arguments], cwd=folder, capture_output=True, check=False).returncode
            != status
        ]


def main() -> int:
    vecrun, vectors = (str(Path(path).resolve()) for path in sys.argv[1:3])
    adapters = [[], ["--fragile"], ["--fragile", "hello-limit-exclusive"], *([bug] for bug in BUGS)]
    failures = 0
    for seed in sys.argv[3:] or ["1"]:
        with tempfile.TemporaryDirectory() as folder:
            grown = Path(folder) / "grown.json"
            grow = [vecrun, "grow", vectors, "--tries", "20000", "--seed", seed, "--out", str(grown)]
            subprocess.run(grow, cwd=folder, capture_output=True, check=True)
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                checks = [pool.submit(faults, vecrun, vectors, options, seed, grown) for options in adapters]
            for options, found in zip(adapters, (check.result() for check in checks), strict=True):
                failures += len(found)
                print(f"seed {seed}, {' '.join(options) or 'no bug'}: {'; '.join(found) or 'ok'}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
