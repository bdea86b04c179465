"""The worker: sends an AlignStream within the receiver's CGN window (NPS-5 §3.4)."""

import socket
from collections.abc import Callable
from uuid import uuid4

from second_node.native_server import handshake
from second_node.wire import (
    ALIGN,
    DELEGATE,
    ERROR,
    Json,
    NpsError,
    Role,
    decode,
    encode,
    listen,
    read_frame,
)


class Stream:
    """The answer to one DelegateFrame."""

    def __init__(self, config: Json, delegate: Json, send: Callable[[int, Json], None]) -> None:
        self.send = send
        self.chunks: int = config["chunks"]
        self.cost: int = config["chunk_cgn"]
        self.window: int = config["initial_window"]
        self.next = 0
        self.kept: dict[int, Json] = {}
        self.envelope = {
            "frame": "0x43",
            "stream_id": str(uuid4()),
            "task_id": delegate.get("parent_task_id"),
            "subtask_id": delegate.get("subtask_id"),
            "sender_nid": config["nid"],
        }

    def pump(self) -> None:
        """Sends new chunks while they fit."""
        while self.next < self.chunks and self.cost <= self.window:
            seq, last = self.next, self.next == self.chunks - 1
            self.kept[seq] = {**self.envelope, "seq": seq, "data": {"part": seq}, "is_final": last}
            self.send(ALIGN, self.kept[seq])
            self.window -= self.cost
            self.next += 1

    def reverse(self, frame: Json) -> None:
        """Takes a frame from the receiver."""
        if (ack := frame.get("ack_seq")) is not None:
            self.kept = {seq: each for seq, each in self.kept.items() if seq > ack}
        if (nak := frame.get("nak_seq")) is not None:
            self.resend(nak)
        self.window += frame.get("window_size") or 0
        self.pump()

    def resend(self, first: int) -> None:
        """Sends again all that was sent from `first` on."""
        if first < self.next and first not in self.kept:
            error = NpsError("STREAM-SEQ-GAP", "NOP-STREAM-NAK-UNRESOLVABLE")
            self.send(ERROR, {"frame": "0xFE", **error.body})
            return
        for seq in range(first, self.next):
            self.send(ALIGN, self.kept[seq])


def session(peer: socket.socket, config: Json) -> None:
    """Serves one orchestrator."""
    encoding = handshake(peer, {"min_version": "0.1", **config})
    if encoding is None:
        return

    def send(kind: int, payload: Json) -> None:
        peer.sendall(encode(kind, payload, encoding))

    streams: dict[str | None, Stream] = {}
    while True:
        data = read_frame(peer.recv)
        frame = decode(data)
        subtask = frame.get("subtask_id")
        if data[0] == DELEGATE:
            streams[subtask] = Stream(config, frame, send)
            streams[subtask].pump()
        elif data[0] == ALIGN and subtask in streams:
            streams[subtask].reverse(frame)


def start(config: Json) -> Role:
    """Starts the role."""
    return Role({"ncp": listen(lambda peer: session(peer, config))})
