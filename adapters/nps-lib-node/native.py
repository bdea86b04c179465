"""The role `native-server`: the SDK's `NcpServer`."""

import asyncio
import dataclasses
from contextlib import AsyncExitStack, suppress

from nps_sdk.core.codec import NpsFrameCodec
from nps_sdk.core.exceptions import NpsFrameError
from nps_sdk.core.registry import FrameRegistry
from nps_sdk.ncp.frames import NcpHandshakeCapsFrame
from nps_sdk.ncp.handshake_profile import NcpHandshakeProfile
from nps_sdk.ncp.server import NcpServer
from nps_sdk.ncp.server_options import NcpServerOptions

from hosting import LOOPBACK, Json, Node

TIMEOUTS = {"preamble_timeout_ms": "handshake_read_timeout", "hello_timeout_ms": "hello_read_timeout"}


def options(config: Json) -> NcpServerOptions:
    terms = {term.name for term in dataclasses.fields(NcpHandshakeProfile)}
    return NcpServerOptions(
        handshake_profile=NcpHandshakeProfile(**{name: config[name] for name in terms & config.keys()}),
        max_hello_payload=config.get("max_hello_payload", NcpServerOptions.max_hello_payload),
        **{option: config[name] / 1000 for name, option in TIMEOUTS.items() if name in config},
    )


async def accept_all(server: NcpServer, nid: str) -> None:
    sessions = []  # Kept, because collecting one would close its connection.
    while True:
        connection = await server.accept_connection()
        # The SDK raises after it has sent its ErrorFrame and closed.
        with suppress(NpsFrameError):
            sessions.append(await connection.accept(NcpHandshakeCapsFrame(node_id=nid, caps=())))


async def start(config: Json, resources: AsyncExitStack) -> Node:
    server = NcpServer(LOOPBACK, 0, NpsFrameCodec(FrameRegistry.create_default()), options(config))
    await server.start()
    resources.callback(asyncio.create_task(accept_all(server, config["nid"])).cancel)
    return Node({"ncp": f"{LOOPBACK}:{server.port}"})
