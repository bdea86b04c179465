"""Admission of AnnounceFrames (NPS-4 §7.4), for the Anchor and the Registry."""

import base64
import json
import time
from datetime import datetime

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from second_node.wire import Json, NpsError

UNSIGNED = ("frame", "signature", "health", "last_seen")


def without_nulls(value: object) -> object:
    """The value with no null members, at any depth."""
    if isinstance(value, dict):
        return {key: without_nulls(each) for key, each in value.items() if each is not None}
    return [without_nulls(each) for each in value] if isinstance(value, list) else value


def signed_bytes(frame: Json) -> bytes:
    """The canonical body that the signature covers."""
    body = {key: value for key, value in frame.items() if key not in UNSIGNED}
    body.setdefault("heartbeat_interval_ms", 60000)
    text = json.dumps(without_nulls(body), sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return text.encode()


def raw(text: str) -> bytes:
    """The bytes of an `ed25519:` key or signature."""
    return base64.urlsafe_b64decode(text.removeprefix("ed25519:") + "==")


def expiry(frame: Json) -> float:
    """The Unix time at which an announce lapses."""
    seen = datetime.fromisoformat(frame.get("last_seen") or frame["timestamp"])
    return seen.timestamp() + int(frame["ttl"])


class Announces:
    """The latest announce of each NID. A lapsed one stays, as the fence for `graph_seq`."""

    def __init__(self, keys: dict[str, str]) -> None:
        self.keys = keys
        self.latest: dict[str, Json] = {}

    def verify(self, frame: Json) -> None:
        """Refuses an announce that its NID did not sign."""
        try:
            # An Ed25519 SubjectPublicKeyInfo ends with the raw key.
            key = Ed25519PublicKey.from_public_bytes(raw(self.keys[frame["nid"]])[-32:])
            key.verify(raw(frame["signature"]), signed_bytes(frame))
            expiry(frame)
        except (KeyError, ValueError, TypeError, InvalidSignature) as error:
            raise NpsError("AUTH-UNAUTHENTICATED", "NDP-ANNOUNCE-SIGNATURE-INVALID") from error

    def store(self, frame: Json) -> None:
        """Keeps a verified announce, unless it is older than the last or conflicts with it."""
        if known := self.latest.get(frame["nid"]):
            step = frame.get("graph_seq", 0) - known.get("graph_seq", 0)
            if step < 0:
                raise NpsError("CLIENT-BAD-FRAME", "NDP-GRAPH-SEQ-ROLLBACK")
            # A heartbeat repeats the announce at a later time, which is not a change.
            repeated = {**frame, "timestamp": known["timestamp"]}
            if step == 0 and signed_bytes(repeated) != signed_bytes(known):
                raise NpsError("CLIENT-CONFLICT", "NDP-ANNOUNCE-CONFLICT")
        self.latest[frame["nid"]] = frame

    def live(self, cluster: str) -> list[Json]:
        """The announces that name this cluster, and have neither left nor lapsed."""
        alive = (each for each in self.latest.values() if each["ttl"] and expiry(each) > time.time())
        return [each for each in alive if each.get("cluster_anchor") == cluster]
