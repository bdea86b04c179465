"""What the roles of this launcher share. Each is a module with `start(config, resources) -> Node`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

LOOPBACK = "127.0.0.1"

Json = dict[str, Any]
Control = Callable[[Json], Awaitable[Json]]


@dataclass
class Node:
    """A role that is listening, and the operations that it takes after `start`, by name."""

    endpoints: Json
    controls: dict[str, Control] = field(default_factory=dict)


class Unsupported(Exception):
    """The SDK has no such part. The message says what it lacks."""
