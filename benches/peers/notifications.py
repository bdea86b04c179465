"""Checks the notifications of a Meshline push file, as a plain script on `cryptography` would."""

import base64
import hashlib
import json
import re
import sys
from pathlib import Path
from typing import Any

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

Json = dict[str, Any]

ECDSA = ec.ECDSA(hashes.SHA256(), deterministic_signing=True)
PATTERNS = {
    "push_gateway": r"https://[^\s\\#@/?]+(/[^\s\\#]*)?",
    "to": r"neo:\d+:N[1-9A-HJ-NP-Za-km-z]{33}",
    "from": r"neo:\d+:N[1-9A-HJ-NP-Za-km-z]{33}",
    "to_device_id": r"dev_[\w-]{22}",
    "message_id": r"msg_[\w-]{22}",
    "message_type": r".+",
}


def encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decode(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


def canonical(value: Json) -> bytes:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def signing_input(notification: Json, context: str) -> bytes:
    unsigned = {name: value for name, value in notification.items() if name != "relay_signature"}
    return canonical({**unsigned, "$context": context})


def displayed(data: bytes) -> Json:
    digest = encode(hashlib.sha256(data).digest())
    return {"canonical_json": data.decode(), "utf8_hex": data.hex(), "sha256": f"sha256:{digest}"}


def private_key(text: str) -> ec.EllipticCurvePrivateKey:
    return ec.derive_private_key(int.from_bytes(decode(text)), ec.SECP256R1())


def sign(key: ec.EllipticCurvePrivateKey, data: bytes) -> str:
    return encode(b"".join(half.to_bytes(32) for half in utils.decode_dss_signature(key.sign(data, ECDSA))))


def relay_id(public_key: bytes) -> str:
    script = b"\x0c\x21" + public_key + b"\x41\x56\xe7\xb3\x27"
    return "0x" + hashlib.new("ripemd160", hashlib.sha256(script).digest()).digest()[::-1].hex()


def check(case: Json, context: str, key: ec.EllipticCurvePrivateKey) -> None:
    notification = case["object"]
    point = decode(notification["public_key"])
    assert notification["$type"] == "meshline.push.notification" and notification["network"] == context
    assert notification["relay_id"] == relay_id(point)
    assert all(re.fullmatch(pattern, notification[name]) for name, pattern in PATTERNS.items())
    assert all(notification[name] >= 0 for name in ("issued_at", "accepted_at", "sequence"))
    data = signing_input(notification, context)
    assert displayed(data) == case["signing_input"]
    signature = decode(notification["relay_signature"])
    der = utils.encode_dss_signature(int.from_bytes(signature[:32]), int.from_bytes(signature[32:]))
    ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point).verify(der, data, ECDSA)
    assert sign(key, data) == notification["relay_signature"]
    assert len(canonical(notification)) == case["request_utf8_bytes"] <= 4096


def main(path: Path) -> None:
    file = json.loads(path.read_bytes())
    key = private_key(file["keys"]["relay_private_key"])
    for case in file["notifications"]:
        check(case, file["network_context"], key)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
