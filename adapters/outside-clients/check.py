"""Checks the reference node with clients that share no code with vecrun.

The player and the node come from one project, and so could share a misreading of MCP, gRPC or TLS.

Usage: check.py PATH/TO/vecrun [reference-node options]
"""

from __future__ import annotations

import asyncio
import json
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import grpc
import httpx2
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent, TextResourceContents

TIMEOUT = 20
AGENT = "urn:nps:agent:vecrun.test:a"
ORDER = {"frame": "0x04", "count": 1, "data": [{"order": 7, "state": "shipped"}]}
PRODUCTS = {"frame": "0x04", "count": 1, "data": [{"sku": "sku-0815"}]}
FORBIDDEN = {"status": "NPS-AUTH-FORBIDDEN", "error": "NWP-AUTH-NID-SCOPE-VIOLATION"}


class Mismatch(Exception):
    """The node did not behave as the outside client needs."""


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise Mismatch(f"{what}: expected {expected!r}, got {actual!r}")
    print(f"ok  {what}")


@contextmanager
def node(role: str, config: dict[str, object]) -> Iterator[dict[str, str]]:
    """Starts the reference node in a role, and gives its endpoints."""
    command = [sys.argv[1], "reference-node", *sys.argv[2:]]
    start = {"operation": "start", "role": role, "config": {"nid": "urn:nps:node:vecrun.test:iut", **config}}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdin and process.stdout
        print(json.dumps(start), file=process.stdin, flush=True)
        reply = json.loads(process.stdout.readline())
        if "ok" not in reply:
            raise Mismatch(f"the {role} did not start: {reply}")
        yield reply["ok"]


class FrontedNodes(BaseHTTPRequestHandler):
    """An Action Node at /shop and a Memory Node at /catalog."""

    def do_GET(self) -> None:
        pages: dict[str, object] = {
            "/shop/.nwm": {"node_type": "action"},
            "/shop/actions": {"actions": {"orders.lookup": {}, "orders.erase": {}}},
            "/catalog/.nwm": {"node_type": "memory"},
        }
        self.reply(200, pages[self.path])

    def do_POST(self) -> None:
        frame = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if self.path == "/catalog/query":
            self.reply(200, PRODUCTS)
        elif (frame["action_id"], frame["params"]) == ("orders.lookup", {"order": 7}):
            self.reply(200, ORDER)
        else:
            self.reply(403, FORBIDDEN)

    def reply(self, status: int, body: object) -> None:
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Keeps the requests out of the report."""


@contextmanager
def bridge() -> Iterator[dict[str, str]]:
    with ThreadingHTTPServer(("127.0.0.1", 0), FrontedNodes) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        config: dict[str, object] = {
            "inbound_protocols": ["mcp", "grpc"],
            "upstreams": [{"name": name, "url": f"{base}/{name}"} for name in ("shop", "catalog")],
            "upstream_timeout_ms": TIMEOUT * 1000,
        }
        try:
            with node("bridge", config) as endpoints:
                yield endpoints
        finally:
            server.shutdown()


async def check_mcp(url: str) -> None:
    async with (
        httpx2.AsyncClient(trust_env=False, timeout=TIMEOUT) as http,
        Client(streamable_http_client(url, http_client=http), read_timeout_seconds=TIMEOUT) as client,
    ):
        await client.session.send_ping()
        tools = sorted(tool.name for tool in (await client.list_tools()).tools)
        expect("MCP tools/list", tools, ["shop__orders_erase", "shop__orders_lookup"])

        result = await client.call_tool("shop__orders_lookup", {"order": 7})
        texts = [json.loads(part.text) for part in result.content if isinstance(part, TextContent)]
        expect("MCP tools/call", (result.is_error, texts), (False, [ORDER]))

        resources = [str(resource.uri) for resource in (await client.list_resources()).resources]
        expect("MCP resources/list", resources, ["nwp://catalog/"])

        contents = (await client.read_resource(resources[0])).contents
        texts = [json.loads(part.text) for part in contents if isinstance(part, TextResourceContents)]
        expect("MCP resources/read", texts, [PRODUCTS])

        for tool, code in [("shop__orders_erase", -32003), ("shop__nothing", -32601)]:
            outcome: object
            try:
                outcome = await client.call_tool(tool, {})
            except MCPError as error:
                outcome = error.code
            expect(f"MCP error for {tool}", outcome, code)


def protobuf_bytes(number: int, value: bytes) -> bytes:
    """A length-delimited field, short enough for a length of one byte."""
    assert len(value) < 128
    return bytes([number << 3 | 2, len(value)]) + value


def check_grpc(address: str) -> None:
    with grpc.insecure_channel(address, options=[("grpc.enable_http_proxy", 0)]) as channel:
        invoke: Callable[..., bytes] = channel.unary_unary("/labacacia.grpc_ingress.v1.NwpIngress/Invoke")

        def call(action: bytes) -> bytes | grpc.StatusCode:
            try:
                return invoke(protobuf_bytes(2, action) + protobuf_bytes(3, b'{"order": 7}'), timeout=TIMEOUT)
            except grpc.RpcError as error:
                return error.code()

        status_200 = b"\x08\xc8\x01"
        body = json.dumps(ORDER, separators=(",", ":"), sort_keys=True).encode()
        expect("gRPC Invoke", call(b"orders.lookup"), status_200 + protobuf_bytes(2, body))
        expect("gRPC refusal", call(b"orders.erase"), grpc.StatusCode.PERMISSION_DENIED)
        expect("gRPC unknown action", call(b"nothing"), grpc.StatusCode.NOT_FOUND)


def make_certificates(folder: Path) -> None:
    def issue(name: str, subject: str, key: str, *options: str) -> None:
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem"]
        command = [
            "openssl",
            "req",
            "-x509",
            "-noenc",
            "-subj",
            f"/CN={subject}",
            "-newkey",
            key,
            *files,
            *options,
        ]
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=TIMEOUT)

    leaf = ["-CA", "root.pem", "-CAkey", "root.key", "-addext", "basicConstraints=critical,CA:FALSE"]
    usage = "extendedKeyUsage=critical,clientAuth,1.3.6.1.4.1.65715.1.1"
    issue("root", "root", "ed25519")
    issue("server", "localhost", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", *leaf)
    issue("client", AGENT, "ed25519", *leaf, "-addext", f"subjectAltName=URI:{AGENT}", "-addext", usage)


def frame(kind: int, payload: object) -> bytes:
    text = json.dumps(payload).encode()
    return bytes([kind, 0x04]) + len(text).to_bytes(2, "big") + text


def check_tls(folder: Path) -> None:
    make_certificates(folder)
    opening = b"NPS/1.0\n" + frame(0x06, {"nps_version": "0.11"})
    caps = frame(0x04, {"node_id": "urn:nps:node:vecrun.test:backend"})
    certificate = ["-cert", "client.pem", "-key", "client.key"]
    with socket.create_server(("127.0.0.1", 0)) as backend:
        backend.settimeout(TIMEOUT)
        config: dict[str, object] = {
            "certificate": str(folder / "server.pem"),
            "private_key": str(folder / "server.key"),
            "trust_anchor": str(folder / "root.pem"),
            "backend": f"127.0.0.1:{backend.getsockname()[1]}",
        }
        with node("ingress", config) as endpoints:
            client = ["openssl", "s_client", "-connect", endpoints["tls"], "-ign_eof", "-CAfile", "root.pem"]

            def talk(sent: bytes, *options: str) -> bytes:
                """All that s_client prints until the node ends the session."""
                command = [*client, "-verify_return_error", *options]
                run = subprocess.run(
                    command, check=False, input=sent, cwd=folder, capture_output=True, timeout=TIMEOUT
                )
                return run.stdout + run.stderr

            def session(nid: str, wanted: int) -> tuple[bytes, bytes]:
                """What the client prints, and up to `wanted` bytes of what the backend gets."""
                forwarded = bytearray()

                def serve() -> None:
                    with backend.accept()[0] as connection, connection.makefile("rb") as stream:
                        forwarded.extend(stream.read(wanted))
                        connection.sendall(caps)

                server = threading.Thread(target=serve, daemon=True)
                server.start()
                printed = talk(opening + frame(0x20, {"nid": nid}), "-alpn", "nps/1.0", *certificate)
                server.join(TIMEOUT)
                return printed, bytes(forwarded)

            whole = opening + frame(0x20, {"nid": AGENT})
            printed, forwarded = session(AGENT, len(whole))
            expect("TLS 1.3 and ALPN", b"TLSv1.3" in printed and b"ALPN protocol: nps/1.0" in printed, True)
            expect("TLS relay", (forwarded, caps in printed), (whole, True))

            printed, forwarded = session("urn:nps:agent:vecrun.test:b", len(whole))
            expect("TLS NID binding", (forwarded, b"NCP-NID-MISMATCH" in printed), (opening, True))

            for what, options, alert in [
                ("unknown ALPN", ["-alpn", "h2", *certificate], 120),
                ("no ALPN", certificate, 120),
                ("no client certificate", ["-alpn", "nps/1.0"], 116),
                ("version 1.2", ["-tls1_2", "-alpn", "nps/1.0", *certificate], 70),
            ]:
                expect(
                    f"TLS alert {alert} for {what}", b"alert number %d" % alert in talk(b"", *options), True
                )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with bridge() as endpoints:
        asyncio.run(check_mcp(endpoints["mcp"]))
        check_grpc(endpoints["grpc"])
    with tempfile.TemporaryDirectory() as folder:
        check_tls(Path(folder))


if __name__ == "__main__":
    main()
