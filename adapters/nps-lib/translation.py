"""What the modules of this adapter share."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Operations = dict[str, Callable[[Json], Json]]


class Unsupported(Exception):
    """The SDK has no function for this input. The message says what it lacks."""
