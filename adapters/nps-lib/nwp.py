"""The NWP operations."""

from translation import Operations

OPERATIONS: Operations = {}
