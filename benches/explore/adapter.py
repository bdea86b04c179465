"""An adapter for one library: python3 adapter.py LIBRARY FOLDER [--record] [FILE POSITION]

It notes its process id and start-up time in FOLDER, and with --record every request.
"""

import json
import os
import resource
import sys
import time
from pathlib import Path

from libraries import LIBRARIES
from mutants import UNSTEADY, load


def main() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    name, folder, *rest = (argument for argument in sys.argv[1:] if argument != "--record")
    answer = load(LIBRARIES[name], [(rest[0], int(rest[1]))] if rest else [])
    with (Path(folder) / "started").open("a") as started:
        print(os.getpid(), time.process_time(), file=started)
    with open(Path(folder) / "requests" if "--record" in sys.argv else os.devnull, "ab") as record:
        for line in sys.stdin.buffer:
            record.write(line)
            request = json.loads(line.decode())
            output = answer(request["operation"], request["input"])
            reply = '"error": "no answer"' if output is None or output in UNSTEADY else f'"output": {output}'
            os.write(1, f'{{"id": "{request["id"]}", {reply}}}\n'.encode())
    # The interpreter's shutdown is no more part of a search than its start.
    os._exit(0)


if __name__ == "__main__":
    main()
