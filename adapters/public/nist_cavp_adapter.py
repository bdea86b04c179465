import hashlib
from typing import Any

from loop import serve


def message(given: Any) -> bytes:
    """The files write the empty message as `00`, with a length of 0."""
    return bytes.fromhex(given["Msg"])[: given["Len"] // 8]


serve(
    {
        "sha-256": lambda given: {"MD": hashlib.sha256(message(given)).hexdigest()},
        "sha3-256": lambda given: {"MD": hashlib.sha3_256(message(given)).hexdigest()},
    }
)
