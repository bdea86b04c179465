"""Hosts nps-lib for vecrun's scenarios. It only hosts and wires: every tested decision is the SDK's."""

import asyncio
import importlib
import json
import sys
import traceback
from contextlib import AsyncExitStack

from hosting import Control, Json, Node, Unsupported

# A module is imported only when its role is asked for, because every case pays for the start.
MODULES = {
    "anchor": "anchor",
    "bridge": "bridge",
    "host": "host",
    "native-server": "native",
    "registry": "registry",
    "service": "service",
}
ABSENT = {
    "ingress": "nps-lib has no TLS, no relay to a backend and no binding of a certificate to a NID",
    "worker": "nps-lib has the fields of an AlignStream frame, but no sender that heeds them",
}


class Launcher:
    def __init__(self, resources: AsyncExitStack) -> None:
        self.resources = resources
        self.controls: dict[str, Control] = {}

    async def answer(self, request: Json) -> Json:
        try:
            operation = request["operation"]
            return {"ok": await (self.start if operation == "start" else self.controls[operation])(request)}
        except Unsupported as why:
            return {"unsupported": str(why)}
        except Exception as error:  # noqa: BLE001 - the protocol wants a reply to every request
            traceback.print_exc()
            return {"error": repr(error)}

    async def start(self, request: Json) -> Json:
        role = request["role"]
        if role in ABSENT:
            raise Unsupported(ABSENT[role])
        node: Node = await importlib.import_module(MODULES[role]).start(request["config"], self.resources)
        self.controls = node.controls
        return node.endpoints


async def main() -> None:
    async with AsyncExitStack() as resources:
        launcher = Launcher(resources)
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            print(json.dumps(await launcher.answer(json.loads(line))), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
