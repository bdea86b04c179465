"""What the modules of this adapter share."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Operations = dict[str, Callable[[Json], Json]]

# The value of an output's member that the SDK does not show.
UNOBSERVABLE = object()


class Unsupported(Exception):
    """The SDK has no function for this input. The message says what it lacks."""


def refusal(error: Exception) -> Json:
    """A refusal that the SDK ties to no error code. Choosing one here would be doing its work."""
    return {"exception": repr(error)}
