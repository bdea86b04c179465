"""The NCP operations."""

import asyncio
import dataclasses
import json
import socket
import struct
from contextlib import suppress

from nps_sdk.core.cache import AnchorFrameCache
from nps_sdk.core.codec import NpsFrameCodec, Tier1JsonCodec, Tier3BinaryVectorCodec
from nps_sdk.core.exceptions import NpsError, NpsFrameError
from nps_sdk.core.frames import EncodingTier, FrameFlags, FrameHeader, FrameType
from nps_sdk.core.registry import FrameRegistry
from nps_sdk.ncp import preamble
from nps_sdk.ncp.encoding_policy import NcpEncodingPolicy
from nps_sdk.ncp.frames import AnchorFrame, ErrorFrame, FrameSchema, HelloFrame, NcpHandshakeCapsFrame
from nps_sdk.ncp.handshake_profile import (
    NcpHandshakeAction,
    NcpHandshakeDecision,
    NcpHandshakeProfile,
    evaluate_hello_header,
    evaluate_preamble,
    negotiate_handshake,
)
from nps_sdk.ncp.runtime_hardening import evaluate_runtime_hardening
from nps_sdk.ncp.server import NcpServerConnection
from nps_sdk.ncp.server_options import NcpServerOptions

from translation import UNOBSERVABLE, Json, Operations, refusal

TIER_BITS = {NcpEncodingPolicy.encoding_token(tier): int(tier) for tier in EncodingTier} | {"reserved": 0b11}

# How the SDK refuses: with its own exceptions, or with those of the enums and `struct` beneath it.
REFUSALS = (NpsError, ValueError, struct.error)


def byte(value: int | str) -> int:
    return int(value, 16) if isinstance(value, str) else value


def flags(tier: str, *, ext: bool = False, enc: bool = False, final: bool = False) -> FrameFlags:
    return FrameFlags(
        TIER_BITS[tier] | ext * FrameFlags.EXT | enc * FrameFlags.ENCRYPTED | final * FrameFlags.FINAL
    )


def profile(server: Json) -> NcpHandshakeProfile:
    """The server's profile. What the vector leaves out keeps the SDK's default."""
    names = {field.name for field in dataclasses.fields(NcpHandshakeProfile)}
    return NcpHandshakeProfile(**{name: value for name, value in server.items() if name in names})


def stated(decision: NcpHandshakeDecision) -> Json:
    """The fields that a decision sets, besides its action."""
    fields = dataclasses.asdict(decision).items()
    return {name: value for name, value in fields if value is not None and name != "action"}


def admit(given: Json, received: bytes) -> NcpHandshakeDecision:
    """Runs the SDK's stages in the order of its own server, until one decides."""
    server, transport, defaults = given["server"], given["transport"], NcpServerOptions()
    timeout = server.get("preamble_timeout_ms", defaults.handshake_read_timeout * 1000)
    # The SDK waits for the rest of a short preamble, and no more will come.
    elapsed = transport["preamble_elapsed_ms"] if len(received) >= preamble.LENGTH else timeout
    decision = evaluate_preamble(received, elapsed, timeout)
    if decision.action != NcpHandshakeAction.CONTINUE or "first_frame_type" not in transport:
        return decision

    header_flags = flags(
        transport["first_frame_tier"],
        ext=transport["first_frame_extended"],
        enc=transport["first_frame_encrypted"],
        final=True,
    )
    frame_type = FrameType(byte(transport["first_frame_type"]))
    decision = evaluate_hello_header(
        FrameHeader(frame_type, header_flags, transport["hello_payload_length"]),
        transport["hello_elapsed_ms"],
        server.get("hello_timeout_ms", defaults.hello_read_timeout * 1000),
        server.get("max_hello_payload", defaults.max_hello_payload),
    )
    if decision.action != NcpHandshakeAction.CONTINUE:
        return decision

    payload = json.dumps(given["hello"]).encode()
    hello = Tier1JsonCodec().decode(frame_type, payload, FrameRegistry.create_default())
    assert isinstance(hello, HelloFrame)
    return negotiate_handshake(profile(server), hello)


def handshake(given: Json) -> Json:
    received = bytes.fromhex(given["transport"]["preamble_hex"])
    try:
        decision = admit(given, received)
    except REFUSALS:
        # `NcpServer` closes the connection, writing nothing, on any exception before negotiation.
        decision = NcpHandshakeDecision(NcpHandshakeAction.SILENT_CLOSE)
    return {"action": decision.action.value, "emit_error": decision.error is not None, **stated(decision)}


async def answer_hello(given: Json) -> bytes:
    """What the SDK's server writes in answer to a Hello, over a pair of sockets."""
    hello, codec = HelloFrame.from_dict(given["client_hello"]), NpsFrameCodec(FrameRegistry.create_default())
    server_end, client_end = socket.socketpair()
    with client_end, client_end.makefile("rb") as received:
        reader, writer = await asyncio.open_connection(sock=server_end)
        connection = NcpServerConnection(reader, writer, codec, hello, profile(given["server_caps"]))
        # The SDK raises after it has sent its ErrorFrame.
        with suppress(NpsFrameError):
            await connection.accept(NcpHandshakeCapsFrame(node_id="urn:nps:node:example.org:node", caps=()))
        await connection.close()
        return received.read()


def hello_caps(given: Json) -> Json:
    wire = asyncio.run(answer_hello(given))
    registry = FrameRegistry({FrameType.CAPS: NcpHandshakeCapsFrame, FrameType.ERROR: ErrorFrame})
    frame = NpsFrameCodec(registry).decode(wire)
    members = {"frame": f"0x{frame.frame_type:02X}", **frame.to_dict()}
    # The wording of a message is free.
    members.pop("message", None)
    return {"error_frame" if isinstance(frame, ErrorFrame) else "caps_frame": members}


def decode_header(wire: bytes) -> Json:
    header = FrameHeader.parse(wire)
    return {
        "frame_type": int(header.frame_type),
        "flags": {
            "ext": header.is_extended,
            "enc": header.is_encrypted,
            "final": header.is_final,
            "tier": NcpEncodingPolicy.encoding_token(header.encoding_tier),
        },
        "payload_len": header.payload_length,
    }


def frame_header(given: Json) -> Json:
    wire = bytes.fromhex(given["header_hex"]) if "header_hex" in given else None
    try:
        if wire is not None:
            return decode_header(wire)
        header = FrameHeader(
            FrameType(byte(given["frame_type"])), flags(**given["flags"]), given["payload_len"]
        )
        return {"header_hex": header.to_bytes().hex(), "header_len": header.header_size}
    except REFUSALS as error:
        return refusal(error)


def encoding_policy(given: Json) -> Json:
    session, frame = given["policy"], given["inbound_frame"]
    default_tier = EncodingTier(TIER_BITS[session["default_encoding"]])
    policy = NcpEncodingPolicy.from_enabled_encodings(default_tier, session.get("enabled_encodings", []))
    bits = byte(frame["flags"]) if "flags" in frame else TIER_BITS[frame["tier"]]
    try:
        policy.ensure_allows(FrameHeader(FrameType(byte(frame["frame_type"])), FrameFlags(bits), 0))
    except REFUSALS as error:
        return {"decision": "reject", **refusal(error)}
    return {"decision": "accept"}


def binary_vector(given: Json) -> Json:
    codec, payload = Tier3BinaryVectorCodec(), bytes.fromhex(given["payload_hex"])
    try:
        frame = codec.decode(FrameType(byte(given["frame_type"])), payload, FrameRegistry.create_full())
    except REFUSALS as error:
        return refusal(error)
    # Only this private step of `decode` shows the parts before they are joined.
    metadata, vectors = codec._decode_payload(payload)
    return {
        "magic": codec.MAGIC.decode(),
        "version": codec.VERSION,
        "vector_count": len(vectors),
        "metadata_len": UNOBSERVABLE,
        "metadata": metadata,
        "vectors": vectors,
        "decoded_frame": frame.to_dict(),
    }


def anchor_id(given: Json) -> Json:
    if "schema" in given:
        return {"anchor_id": AnchorFrameCache.compute_anchor_id(FrameSchema.from_dict(given["schema"]))}
    payload = json.dumps(given["anchor_frame"]).encode()
    try:
        frame = Tier1JsonCodec().decode(FrameType.ANCHOR, payload, FrameRegistry.create_default())
        assert isinstance(frame, AnchorFrame)
        return {"accepted": True, "anchor_id": AnchorFrameCache().set(frame)}
    except REFUSALS as error:
        return {"accepted": False, **refusal(error)}


OPERATIONS: Operations = {
    "ncp-native-server-handshake": handshake,
    "ncp-hello-caps": hello_caps,
    "ncp-frame-header": frame_header,
    "ncp-encoding-policy": encoding_policy,
    "ncp-binary-vector-payload": binary_vector,
    "ncp-anchor-id": anchor_id,
    "ncp-alpha19-runtime-hardening": lambda given: {"error": None, **evaluate_runtime_hardening(given)},
}
