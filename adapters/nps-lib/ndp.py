"""The NDP operations."""

from translation import Operations

OPERATIONS: Operations = {}
