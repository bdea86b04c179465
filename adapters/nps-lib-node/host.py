"""The role `host`: the three parts of an L1 daemon that the SDK has. They are a codec, a key file and a handshake."""

import base64
from contextlib import AsyncExitStack
from pathlib import Path

from nps_sdk.core.codec import NpsFrameCodec
from nps_sdk.core.exceptions import NpsError
from nps_sdk.core.frames import EncodingTier
from nps_sdk.core.registry import FrameRegistry
from nps_sdk.nip.identity import NipIdentity

import native
from hosting import Json, Node, Unsupported

PASSPHRASE = "vecrun"
ABSENT = {
    "ncp": "nps-lib leaves all that follows the handshake to its host, and has no default listener",
    "inbox": "nps-lib has no inbox",
    "push": "nps-lib has no inbox",
    "anchors": "nps-lib's server does not fill its cache of anchors",
    **dict.fromkeys(["resolve", "announce", "agents", "graph"], "nps-lib hosts no agents"),
}


async def echo(request: Json) -> Json:
    codec = NpsFrameCodec(FrameRegistry.create_full())
    try:
        frame = codec.decode(base64.b64decode(request["frame"]))
        return {"frame": base64.b64encode(codec.encode(frame, override_tier=EncodingTier.JSON)).decode()}
    except NpsError as refusal:
        return {"error": str(refusal)}


async def start(config: Json, resources: AsyncExitStack) -> Node:
    async def describe(_: Json) -> Json:
        if config["agents"]:
            raise Unsupported("nps-lib hosts no agents, and derives no NID")
        key_file = Path(config["state_dir"], "root.key")
        if not key_file.exists():
            NipIdentity.generate(str(key_file), PASSPHRASE)
        identity = NipIdentity()
        identity.load(str(key_file), PASSPHRASE)
        return {"public_key": identity.pub_key_string, "key_file": str(key_file)}

    endpoints: Json = {name: {"unsupported": why} for name, why in ABSENT.items()}
    if "encodings" in config:
        server = {"nid": "urn:nps:node:vecrun.test:nps-lib", "supported_encodings": config["encodings"]}
        endpoints |= (await native.start(server, resources)).endpoints
    return Node(endpoints, {"echo": echo, "describe": describe})
