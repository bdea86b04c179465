"""Requires `vecrun explore` to find each planted bug from the published handshake vectors alone.

python3 check.py VECRUN VECTORS [SEED…]
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from handshake import BUGS

ADAPTER = Path(__file__).with_name("handshake.py")
# A bound on tries gives the same result on any machine.
BOUNDS = ["--tries", "6000", "--seconds", "60"]


def faults(vecrun: str, vectors: str, options: list[str], seed: str) -> list[str]:
    """What goes wrong with the adapter that `options` make."""
    adapter = ["--impl-cmd", shlex.join([sys.executable, str(ADAPTER), *options])]
    has_bug = any(option in BUGS for option in options)
    with tempfile.TemporaryDirectory() as folder:
        steps = {
            "the published vectors notice it": (["run", vectors, *adapter], 0),
            "explore is wrong about it": (
                ["explore", vectors, *adapter, *BOUNDS, "--seed", seed, "--out", "found.json"],
                int(has_bug),
            ),
        }
        if has_bug:
            steps["the findings fail on the reference"] = (["run", "found.json"], 0)
            steps["the findings do not show it"] = (["run", "found.json", *adapter], 1)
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
        for options in adapters:
            found = faults(vecrun, vectors, options, seed)
            failures += len(found)
            print(f"seed {seed}, {' '.join(options) or 'no bug'}: {'; '.join(found) or 'ok'}", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
