"""Hosts the second node for vecrun: JSON lines on standard input and output.

SECOND_NODE_CHANGE names a fault or a variation to switch on.
SECOND_NODE_LOG names a file for crashes, which otherwise go to standard error.
"""

import importlib
import json
import logging
import os
import sys
import threading

from second_node.wire import Json, Role

ROLES = ("host", "anchor", "registry", "ingress", "bridge", "service", "worker", "native-server")


def serve() -> None:
    """Answers requests until the end of input."""
    role: Role | None = None
    replies = sys.stdout
    for line in sys.stdin:
        request = json.loads(line)
        operation = request["operation"]
        reply: Json
        if operation == "start" and request["role"] in ROLES:
            module = importlib.import_module("second_node." + request["role"].replace("-", "_"))
            started: Role = module.start(request["config"])
            role, reply = started, {"ok": started.endpoints}
        elif role and operation in role.operations:
            reply = {"ok": role.operations[operation](request) or {}}
        else:
            reply = {"unsupported": f"no such role or operation: {operation}"}
        print(json.dumps(reply), file=replies, flush=True)


def main() -> None:
    """Switches on the chosen change, and serves."""
    logging.basicConfig(filename=os.environ.get("SECOND_NODE_LOG"), level=logging.ERROR)
    log = logging.getLogger(__name__)
    threading.excepthook = lambda crash: log.error("a thread crashed", exc_info=crash.exc_value)
    status = 0
    try:
        if name := os.environ.get("SECOND_NODE_CHANGE"):
            importlib.import_module("changes").switch_on(name)
        serve()
    except Exception:
        log.exception("the launcher crashed")
        status = 1
    # Open streams and withheld responses must not keep the process alive.
    os._exit(status)


if __name__ == "__main__":
    main()
