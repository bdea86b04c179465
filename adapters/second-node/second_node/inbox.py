"""The inboxes of hosted agents, kept in one journal."""

import base64
import json
import threading
from collections import OrderedDict, defaultdict
from itertools import islice
from pathlib import Path

from second_node.wire import Json, dump


class Inboxes:
    """The messages that wait for each NID, oldest first."""

    def __init__(self, folder: Path) -> None:
        self.lock = threading.Lock()
        self.waiting: dict[str, OrderedDict[str, str]] = defaultdict(OrderedDict)
        self.last = 0
        path = folder / "inbox.jsonl"
        path.touch()
        for line in path.read_bytes().splitlines():
            self.apply(json.loads(line))
        self.journal = path.open("ab", buffering=0)

    def apply(self, entry: Json) -> None:
        """Makes the change that a journal entry records."""
        if "payload" in entry:
            self.waiting[entry["nid"]][entry["id"]] = entry["payload"]
            self.last += 1
        else:
            self.waiting[entry["nid"]].pop(entry["id"], None)

    def record(self, entry: Json) -> None:
        """Journals a change, and makes it."""
        self.journal.write(dump(entry) + b"\n")
        self.apply(entry)

    def deposit(self, nid: str, frame: bytes) -> None:
        """Adds a message."""
        payload = base64.b64encode(frame).decode()
        with self.lock:
            self.record({"nid": nid, "id": str(self.last + 1), "payload": payload})

    def peek(self, nid: str, batch: int) -> list[Json]:
        """The oldest messages, which stay until they are acknowledged."""
        with self.lock:
            oldest = islice(self.waiting[nid].items(), batch)
            return [{"message_id": key, "payload_b64": payload} for key, payload in oldest]

    def acknowledge(self, nid: str, message: str) -> None:
        """Removes a message."""
        with self.lock:
            self.record({"nid": nid, "id": message})
