"""The handshake vectors in $VECTORS, as parametrised pytest cases."""

import json
import os
from pathlib import Path

import pytest

from peers.handshake import Json, handshake

VECTORS = json.loads(Path(os.environ["VECTORS"]).read_bytes())["vectors"]


@pytest.mark.parametrize("vector", VECTORS, ids=[vector["id"] for vector in VECTORS])
def test_handshake(vector: Json) -> None:
    output = handshake(vector["input"])
    assert {name: output.get(name) for name in vector["expected"]} == vector["expected"]
