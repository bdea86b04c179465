"""The NIP operations."""

from translation import Operations

OPERATIONS: Operations = {}
