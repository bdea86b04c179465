"""The NOP operations."""

from translation import Operations

OPERATIONS: Operations = {}
