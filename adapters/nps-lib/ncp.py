"""The NCP operations."""

from translation import Operations

OPERATIONS: Operations = {}
