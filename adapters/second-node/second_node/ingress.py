"""The ingress: ends mutual TLS, and binds each session to its certificate (RFC-0006 §6)."""

import contextlib
import io
import select
import socket

from cryptography import x509
from OpenSSL import SSL

from second_node.wire import (
    ERROR,
    IDENT,
    PREAMBLE,
    Json,
    NpsError,
    Role,
    decode,
    encode,
    listen,
    read_exactly,
    read_frame,
)

ALPN = b"nps/1.0"
ALPN_EXTENSION = b"\x00\x10"
NO_APPLICATION_PROTOCOL = 120


def vector(data: io.BytesIO, width: int) -> bytes:
    """The next TLS vector, whose length takes `width` bytes."""
    return data.read(int.from_bytes(data.read(width), "big"))


def offered_protocols(peer: socket.socket) -> list[bytes]:
    """Peeks at the ClientHello, since OpenSSL has no hook for a client without ALPN."""
    peek = socket.MSG_PEEK | socket.MSG_WAITALL
    size = int.from_bytes(peer.recv(5, peek)[3:], "big")
    hello = io.BytesIO(peer.recv(5 + size, peek))
    hello.seek(5 + 4 + 2 + 32)  # Record header, handshake header, version and random.
    for width in (1, 2, 1):  # Session id, cipher suites and compression methods.
        vector(hello, width)
    extensions = io.BytesIO(vector(hello, 2))
    bodies = {kind: vector(extensions, 2) for kind in iter(lambda: extensions.read(2), b"")}
    names = io.BytesIO(bodies.get(ALPN_EXTENSION, b"")[2:])
    return list(iter(lambda: vector(names, 1), b""))


def certified_nid(client: SSL.Connection) -> str | None:
    """The NID in the client's certificate."""
    certificate = client.get_peer_certificate(as_cryptography=True)
    if certificate is None:
        return None
    names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return str(names[0].value) if names else None


def declared_nid(frame: bytes) -> str:
    """The NID in an IdentFrame, or nothing if it cannot be read."""
    try:
        return str(decode(frame).get("nid", ""))
    except (ValueError, NpsError):
        return ""


class Ingress:
    """The TLS settings, and the backend behind them."""

    def __init__(self, config: Json) -> None:
        host, port = config["backend"].split(":")
        self.backend = (host, int(port))
        self.tls = SSL.Context(SSL.TLS_SERVER_METHOD)
        self.tls.set_min_proto_version(SSL.TLS1_3_VERSION)
        self.tls.use_certificate_chain_file(config["certificate"])
        self.tls.use_privatekey_file(config["private_key"])
        self.tls.load_verify_locations(config["trust_anchor"])
        self.tls.set_verify(SSL.VERIFY_PEER | SSL.VERIFY_FAIL_IF_NO_PEER_CERT)
        self.tls.set_session_id(b"ingress")
        self.tls.set_alpn_select_callback(lambda _client, _offered: ALPN)

    def session(self, peer: socket.socket) -> None:
        """Admits one client."""
        offered = offered_protocols(peer)
        if ALPN not in offered:
            peer.sendall(b"\x15\x03\x03\x00\x02\x02" + bytes([NO_APPLICATION_PROTOCOL]))
            return
        client = SSL.Connection(self.tls, peer)
        client.set_accept_state()
        with contextlib.suppress(SSL.Error):
            client.do_handshake()
            if read_exactly(client.recv, len(PREAMBLE)) == PREAMBLE:
                with socket.create_connection(self.backend) as backend:
                    backend.sendall(PREAMBLE)
                    self.relay(client, backend)
            client.shutdown()

    def relay(self, client: SSL.Connection, backend: socket.socket) -> None:
        """Passes frames both ways, until either side closes or an IdentFrame is refused."""
        bound = certified_nid(client)
        ends: list[SSL.Connection | socket.socket] = [client, backend]
        while True:
            ready = ends[:1] if client.pending() else select.select(ends, [], [])[0]
            if backend in ready:
                if not (data := backend.recv(65536)):
                    return
                client.sendall(data)
            if client in ready:
                frame = read_frame(client.recv)
                if frame[0] == IDENT and declared_nid(frame) != bound:
                    error = NpsError("AUTH-UNAUTHENTICATED", "NCP-NID-MISMATCH")
                    client.sendall(encode(ERROR, {"frame": "0xFE", **error.body}))
                    return
                backend.sendall(frame)


def start(config: Json) -> Role:
    """Starts the role."""
    return Role({"tls": listen(Ingress(config).session)})
