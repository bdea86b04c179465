"""The log of frames (Node-Profile §3.6)."""

import sys
import threading
import time
from pathlib import Path

from second_node.wire import Json, dump, stamp


class FrameLog:
    """One line of JSON for each frame, in a file or on standard output."""

    def __init__(self, nid: str, file: Path | None) -> None:
        self.nid = nid
        self.lock = threading.Lock()
        self.sink = file.open("a", encoding="utf-8") if file else sys.stdout

    def write(self, direction: str, kind: int, peer: str, size: int) -> None:
        """Logs a frame that came `in` from the peer, or went `out` to it."""
        source, destination = (peer, self.nid) if direction == "in" else (self.nid, peer)
        entry: Json = {
            "timestamp": stamp(time.time()),
            "direction": direction,
            "frame_type": f"0x{kind:02X}",
            "source_nid": source,
            "destination_nid": destination,
            "size": size,
        }
        with self.lock:
            print(dump(entry).decode(), file=self.sink, flush=True)
