"""The host's root key, the keys of its agents, and IdentFrames (NPS-3 §5.1)."""

import base64
import hashlib
import hmac
import json
import os
import secrets
import time
from pathlib import Path

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from second_node.announces import raw
from second_node.wire import Json, NpsError, stamp

UNSIGNED = ("signature", "metadata", "cert_format", "cert_chain")
# What precedes the 32 bytes of an Ed25519 key in DER (RFC 8410).
PKCS8 = bytes.fromhex("302e020100300506032b657004220420")
SPKI = bytes.fromhex("302a300506032b6570032100")


def text(data: bytes) -> str:
    """A key or a signature as NPS writes it."""
    return "ed25519:" + base64.urlsafe_b64encode(data).decode().rstrip("=")


def public(key: Ed25519PrivateKey) -> str:
    """The public half of a key."""
    return text(SPKI + key.public_key().public_bytes_raw())


def canonical(ident: Json) -> bytes:
    """What an IdentFrame's signature covers."""
    body = {key: value for key, value in ident.items() if key not in UNSIGNED}
    return json.dumps(body, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def verify(ident: Json, issuers: dict[str, str]) -> None:
    """Refuses an IdentFrame that no trusted issuer signed."""
    try:
        key = Ed25519PublicKey.from_public_bytes(raw(issuers[ident["issued_by"]])[-32:])
        key.verify(raw(ident["signature"]), canonical(ident))
    except (KeyError, ValueError, TypeError, InvalidSignature) as error:
        raise NpsError("AUTH-UNAUTHENTICATED", "NIP-CERT-SIGNATURE-INVALID") from error


def write_secret(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Writes a file that only its owner can read."""
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb") as file:
        file.write(data)


class Identity:
    """The root key in a folder, made on first use, and all that follows from it."""

    def __init__(self, folder: Path) -> None:
        self.key_file = folder / "root.der"
        if not self.key_file.exists():
            write_secret(self.key_file, PKCS8 + secrets.token_bytes(32))
        self.seed = self.key_file.read_bytes()[-32:]
        self.root = Ed25519PrivateKey.from_private_bytes(self.seed)
        label = hashlib.sha256(public(self.root).encode()).hexdigest()[:12]
        self.nid = f"urn:nps:node:example.com:{label}"

    def agent_key(self, name: str) -> Ed25519PrivateKey:
        """An agent's key. It is derived, so there is nothing more to store."""
        return Ed25519PrivateKey.from_private_bytes(hmac.digest(self.seed, name.encode(), "sha256"))

    def issue(self, nid: str, key: Ed25519PrivateKey, capabilities: list[str]) -> Json:
        """An IdentFrame signed by the root key."""
        now = time.time()
        ident: Json = {
            "frame": "0x20",
            "nid": nid,
            "pub_key": public(key),
            "capabilities": capabilities,
            "scope": {"nodes": ["nwp://example.com/*"]},
            "issued_by": self.nid,
            "issued_at": stamp(now),
            "expires_at": stamp(now + 3600),
            "serial": secrets.token_hex(8),
            "cert_format": "raw-pubkey",
        }
        return ident | {"signature": text(self.root.sign(canonical(ident)))}

    def own(self) -> Json:
        """The host's own IdentFrame."""
        return self.issue(self.nid, self.root, ["nwp:query"])

    def session(self, capabilities: list[str]) -> Json:
        """The IdentFrame of a new sub-NID."""
        nid = f"urn:nps:agent:example.com:session-{secrets.token_hex(6)}"
        return self.issue(nid, Ed25519PrivateKey.generate(), capabilities)
