"""What every role shares: errors, NCP frames and loopback listeners."""

import contextlib
import json
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

import msgpack  # type: ignore[import-untyped]

Json = dict[str, Any]

PREAMBLE = b"NPS/1.0\n"
CAPS, HELLO, IDENT, DELEGATE, ALIGN, ERROR = 0x04, 0x06, 0x20, 0x41, 0x43, 0xFE
FINAL, EXTENDED, TIER = 0x04, 0x80, 0x03


@dataclass
class Role:
    """A started role: where it listens, and the launcher operations that it takes."""

    endpoints: dict[str, str]
    operations: dict[str, Callable[[Json], Json | None]] = field(default_factory=dict)


class NpsError(Exception):
    """A refusal, with its NPS status (without the `NPS-` prefix) and its error code."""

    def __init__(self, status: str, code: str, message: str = "", **more: object) -> None:
        super().__init__(code)
        self.status = status.removeprefix("NPS-")
        self.code = code
        self.body: Json = {
            "status": f"NPS-{self.status}",
            "error": code,
            "message": message or code,
            **more,
        }


def dump(value: object) -> bytes:
    """Compact UTF-8 JSON."""
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def stamp(seconds: float) -> str:
    """A Unix time in RFC 3339."""
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def caps(anchor_ref: str, content: Json) -> Json:
    """A CapsFrame with one record."""
    return {"frame": "0x04", "anchor_ref": anchor_ref, "count": 1, "data": [content]}


def encode(kind: int, payload: Json, encoding: str = "json") -> bytes:
    """One NCP frame."""
    packed = encoding == "msgpack"
    body: bytes = msgpack.packb(payload) if packed else dump(payload)
    return bytes([kind, FINAL | packed]) + len(body).to_bytes(2, "big") + body


def header_size(frame: bytes) -> int:
    """The length of a frame's header."""
    return 8 if frame[1] & EXTENDED else 4


def decode(frame: bytes) -> Json:
    """The payload of one NCP frame."""
    body = frame[header_size(frame) :]
    return as_object(msgpack.unpackb(body) if frame[1] & TIER else json.loads(body))


def as_object(value: object) -> Json:
    """The value, which must be an object."""
    if isinstance(value, dict):
        return value
    raise NpsError("CLIENT-BAD-FRAME", "NWP-HTTP-FRAME-BODY-MALFORMED", "expected an object")


def read_exactly(receive: Callable[[int], bytes], size: int) -> bytes:
    """That many bytes, or EOFError."""
    data = b""
    while len(data) < size:
        if not (more := receive(size - len(data))):
            raise EOFError
        data += more
    return data


def read_frame(receive: Callable[[int], bytes]) -> bytes:
    """The bytes of the next NCP frame."""
    head = read_exactly(receive, 4)
    head += read_exactly(receive, header_size(head) - 4)
    return head + read_exactly(receive, int.from_bytes(head[2:6], "big"))


def spawn(work: Callable[..., object], *arguments: object) -> None:
    """Runs work in the background."""
    threading.Thread(target=work, args=arguments, daemon=True).start()


def listen(session: Callable[[socket.socket], object], port: int = 0) -> str:
    """Serves each connection to a loopback port in a thread. Returns `host:port`."""
    listener = socket.create_server(("127.0.0.1", port))

    def serve(peer: socket.socket) -> None:
        with peer:
            with contextlib.suppress(OSError, EOFError):
                peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                session(peer)
            # Closing with unread input would reset the connection, and lose our last words.
            with contextlib.suppress(OSError):
                peer.shutdown(socket.SHUT_WR)
                peer.settimeout(1)
                while peer.recv(4096):
                    pass

    def accept() -> None:
        while True:
            spawn(serve, listener.accept()[0])

    spawn(accept)
    return f"127.0.0.1:{listener.getsockname()[1]}"
