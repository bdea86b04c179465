"""The handshake adapter, made to `wait` or `work` for 20 ms on each request."""

import json
import sys
import time

from peers.handshake import handshake

for line in sys.stdin:
    request = json.loads(line)
    if sys.argv[1] == "wait":
        time.sleep(0.02)
    else:
        end = time.process_time() + 0.02
        while time.process_time() < end:
            pass
    print(json.dumps({"id": request["id"], "output": handshake(request["input"])}), flush=True)
