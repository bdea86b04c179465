"""NWP over HTTP/1.1: a server of routes, and a client."""

import contextlib
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.client import HTTPConnection, HTTPException
from http.server import BaseHTTPRequestHandler
from typing import Any, cast
from urllib.parse import parse_qsl, unquote, urlsplit

from second_node.wire import Json, NpsError, as_object, decode, dump, listen

HTTP_STATUS = {
    "CLIENT-BAD-FRAME": 400,
    "CLIENT-BAD-PARAM": 400,
    "AUTH-UNAUTHENTICATED": 401,
    "AUTH-FORBIDDEN": 403,
    "CLIENT-NOT-FOUND": 404,
    "CLIENT-CONFLICT": 409,
    "CLIENT-GONE": 410,
    "LIMIT-PAYLOAD": 413,
    "CLIENT-UNPROCESSABLE": 422,
    "LIMIT-RATE": 429,
    "LIMIT-BUDGET": 429,
    "SERVER-INTERNAL": 500,
    "SERVER-UNSUPPORTED": 501,
    "DOWNSTREAM-UNAVAILABLE": 502,
    "SERVER-UNAVAILABLE": 503,
    "SERVER-TIMEOUT": 504,
}


@dataclass
class Request:
    """An HTTP request."""

    query: dict[str, str]
    headers: Message
    body: bytes
    rest: list[str]
    """The segments of the path after the first."""

    @property
    def packed(self) -> bool:
        """Whether the body is a MsgPack frame."""
        return self.headers.get("X-NWP-Encoding") == "msgpack"

    def frame(self) -> Json:
        """The frame in the body."""
        try:
            return decode(self.body) if self.packed else as_object(json.loads(self.body))
        except (ValueError, IndexError) as error:
            raise NpsError("CLIENT-BAD-FRAME", "NWP-HTTP-FRAME-BODY-MALFORMED") from error


@dataclass
class Response:
    """An HTTP response. An iterator is streamed."""

    body: Json | bytes | Iterator[bytes]
    status: int = 200
    media: str = "application/nwp-capsule"
    headers: dict[str, str] = field(default_factory=dict)


def refusal(error: NpsError) -> Response:
    """An error as NPS-2 §9.4 carries it."""
    return Response(error.body, HTTP_STATUS.get(error.status, 500), "application/nwp-error+json")


def serve(routes: dict[str, Callable[[Request], Response]]) -> str:
    """Serves routes such as `POST /query` or `GET /inbox/*`. Returns the base URL."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            first, *rest = map(unquote, url.path[1:].split("/"))
            below = routes.get(f"{self.command} /{first}/*", missing) if rest else missing
            route = routes.get(f"{self.command} {url.path}", below)
            try:
                response = route(Request(dict(parse_qsl(url.query)), self.headers, body, rest))
            except NpsError as error:
                response = refusal(error)
            self.reply(response)

        def do_GET(self) -> None:
            self.do_POST()

        def do_DELETE(self) -> None:
            self.do_POST()

        def reply(self, response: Response) -> None:
            self.send_response_only(response.status)
            for name, value in {"Content-Type": response.media, **response.headers}.items():
                self.send_header(name, value)
            body = dump(response.body) if isinstance(response.body, dict) else response.body
            if isinstance(body, bytes):
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)
                return
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for chunk in body:
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            self.wfile.write(b"0\r\n\r\n")

    # The handler uses its server for nothing that is called here.
    return "http://" + listen(lambda peer: Handler(peer, peer.getpeername(), cast("Any", None)))


def missing(_request: Request) -> Response:
    """The answer on a path that is not served."""
    raise NpsError("CLIENT-NOT-FOUND", "NWP-ACTION-NOT-FOUND", "no such path")


def fetch(url: str, frame: Json | None = None, timeout: float = 60) -> tuple[int, bytes]:
    """Posts the frame, or gets the URL if there is none. Returns the status and the body."""
    parts = urlsplit(url)
    headers = {"Content-Type": "application/nwp-frame", "X-NWP-Encoding": "json"}
    try:
        with contextlib.closing(HTTPConnection(parts.netloc, timeout=timeout)) as connection:
            if frame is None:
                connection.request("GET", parts.path)
            else:
                connection.request("POST", parts.path, dump(frame), headers)
            response = connection.getresponse()
            return response.status, response.read()
    except TimeoutError as error:
        raise NpsError("SERVER-TIMEOUT", "NWP-BRIDGE-UPSTREAM-FAILED", "timed out") from error
    except (OSError, HTTPException) as error:
        raise NpsError("DOWNSTREAM-UNAVAILABLE", "NWP-NODE-UNAVAILABLE", str(error)) from error
