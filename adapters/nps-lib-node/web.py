"""The HTTP server and client that nps-lib leaves to its host."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

import httpx
import uvicorn

from hosting import LOOPBACK

# Looser than Starlette's type, since the SDK's applications want the scope to be a `dict`.
AsgiApp = Callable[..., Awaitable[None]]


def serve(app: AsgiApp, resources: AsyncExitStack) -> str:
    """Serves an ASGI application on a free port, and gives its URL."""
    listener = socket.create_server((LOOPBACK, 0))
    server = uvicorn.Server(
        uvicorn.Config(app, interface="asgi3", lifespan="off", ws="none", log_config=None)
    )
    resources.callback(asyncio.create_task(server.serve([listener])).cancel)
    return f"http://{LOOPBACK}:{listener.getsockname()[1]}"


async def client(resources: AsyncExitStack, timeout: float | None = None) -> httpx.AsyncClient:
    """A client that ignores the environment's proxies, which cannot reach vecrun's mocks."""
    return await resources.enter_async_context(httpx.AsyncClient(trust_env=False, timeout=timeout))
