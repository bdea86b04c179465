"""A Node-L1 host: a native listener, discovery, and the inboxes of its agents."""

import base64
import contextlib
import itertools
import json
import os
import socket
import sys
import time
import uuid
from http.client import HTTPConnection
from pathlib import Path

from second_node.announces import Announces, signed_bytes
from second_node.frame_log import FrameLog
from second_node.identity import Identity, public, text, verify
from second_node.inbox import Inboxes
from second_node.native_server import DEFAULTS, negotiate
from second_node.web import Request, Response, fetch, serve
from second_node.wire import (
    CAPS,
    ERROR,
    HELLO,
    IDENT,
    PREAMBLE,
    Json,
    NpsError,
    Role,
    decode,
    dump,
    encode,
    listen,
    read_exactly,
    read_frame,
    spawn,
    stamp,
)

ANCHOR, ANNOUNCE = 0x01, 0x30
DEFAULT_PORT = 17433


def echo(request: Json) -> Json:
    """Decodes a frame, and encodes it again."""
    frame = base64.b64decode(request["frame"])
    try:
        payload = decode(frame)
    except (ValueError, IndexError, NpsError) as error:
        return {"error": str(error)}
    return {"frame": base64.b64encode(encode(frame[0], payload)).decode()}


class Connection:
    """One native connection."""

    def __init__(self, host: "Host", peer: socket.socket) -> None:
        self.host = host
        self.peer = peer
        self.name = "unknown"

    def receive(self) -> tuple[int, Json]:
        """The type and the payload of the next frame."""
        frame = read_frame(self.peer.recv)
        self.host.log.write("in", frame[0], self.name, len(frame))
        try:
            return frame[0], decode(frame)
        except ValueError as error:
            raise NpsError("CLIENT-BAD-FRAME", "NCP-FRAME-UNKNOWN-TYPE") from error

    def send(self, kind: int, payload: Json) -> None:
        """Sends a frame."""
        frame = encode(kind, {"frame": f"0x{kind:02X}", **payload})
        self.host.log.write("out", kind, self.name, len(frame))
        self.peer.sendall(frame)

    def run(self) -> None:
        """Serves until either side closes."""
        if read_exactly(self.peer.recv, len(PREAMBLE)) != PREAMBLE:
            return
        try:
            kind, hello = self.receive()
            if kind != HELLO:
                return
            terms = DEFAULTS | {"nid": self.host.identity.nid, "supported_encodings": ["json"]}
            self.send(CAPS, negotiate(terms, hello))
            while True:
                self.handle(*self.receive())
        except NpsError as error:
            self.send(ERROR, error.body)

    def handle(self, kind: int, frame: Json) -> None:
        """Answers a frame after the handshake."""
        if kind == IDENT:
            verify(frame, self.host.config["trusted_issuers"])
            self.name = frame["nid"]
            self.send(IDENT, self.host.identity.own())
        elif kind == ANCHOR:
            self.host.anchors[frame["anchor_id"]] = frame
            self.send(CAPS, {"anchor_ref": frame["anchor_id"], "count": 0, "data": [], "cached": True})


class Host:
    """The node's state, and its HTTP routes."""

    def __init__(self, config: Json) -> None:
        self.config = config
        folder = Path(config["state_dir"])
        self.identity = Identity(folder)
        self.inboxes = Inboxes(folder)
        self.peers = Announces(config["member_keys"])
        self.anchors: dict[str, Json] = {}
        self.agents = {
            name: {
                "nid": f"urn:nps:agent:example.com:{name}",
                "public_key": public(self.identity.agent_key(name)),
                "url": f"nwp://example.com/{name}",
            }
            for name in config["agents"]
        }
        files = {"file": folder / "frames.log", "stdout": None}
        self.log = FrameLog(self.identity.nid, files.get(config.get("log_to", ""), Path(os.devnull)))
        port = DEFAULT_PORT if config.get("default_address") else 0
        self.ncp = listen(lambda peer: Connection(self, peer).run(), port)
        self.address = {"host": "127.0.0.1", "port": int(self.ncp.rpartition(":")[2]), "protocol": "nwp"}

    def announcement(self, name: str) -> Json:
        """An agent's signed AnnounceFrame."""
        frame: Json = {
            "frame": "0x30",
            "nid": self.agents[name]["nid"],
            "addresses": [self.address],
            "capabilities": ["nwp:invoke"],
            "ttl": 300,
            "timestamp": stamp(time.time()),
            "graph_seq": time.time_ns() // 1_000_000,
            "activation_mode": "ephemeral",
        }
        return frame | {"signature": text(self.identity.agent_key(name).sign(signed_bytes(frame)))}

    def announce(self) -> None:
        """Announces every agent, over and over."""
        for name in itertools.cycle(self.agents):
            with contextlib.suppress(NpsError):
                fetch(self.config["announce_to"], self.announcement(name))
            time.sleep(self.config.get("announce_interval_ms", 60000) / 1000 / len(self.agents))

    def admit(self, request: Request) -> Response:
        """Takes a peer's AnnounceFrame."""
        frame = request.frame()
        sender = str(frame.get("nid", "unknown"))
        self.log.write("in", ANNOUNCE, sender, len(request.body))
        try:
            self.peers.verify(frame)
            self.peers.store(frame)
        except NpsError as error:
            self.log.write("out", ERROR, sender, len(dump(error.body)))
            raise
        answer = dump({"frame": "0x04", "anchor_ref": "nps:system:ack", "count": 0, "data": []})
        self.log.write("out", CAPS, sender, len(answer))
        return Response(answer)

    def resolve(self, request: Request) -> Response:
        """Finds an agent by its URL."""
        target = request.query.get("target", "")
        if not any(target == agent["url"] for agent in self.agents.values()):
            raise NpsError("CLIENT-NOT-FOUND", "NDP-RESOLVE-NOT-FOUND")
        resolved = {"host": self.address["host"], "port": self.address["port"], "ttl": 60}
        return Response({"target": target, "resolved": resolved})

    def graph(self, _request: Request) -> Response:
        """The host, with an edge to each agent."""
        hosted = [agent["nid"] for agent in self.agents.values()]
        nodes = [{"nid": nid} for nid in [self.identity.nid, *hosted]]
        edges = [{"from_nid": self.identity.nid, "to_nid": nid} for nid in hosted]
        return Response({"frame": "0x32", "graph_id": str(uuid.uuid4()), "nodes": nodes, "edges": edges})

    def anchor(self, request: Request) -> Response:
        """A cached AnchorFrame."""
        if cached := self.anchors.get(request.rest[0]):
            return Response(cached)
        raise NpsError("CLIENT-NOT-FOUND", "NCP-ANCHOR-NOT-FOUND")

    def issue(self, request: Request) -> Response:
        """Issues a sub-NID."""
        return Response(self.identity.session(json.loads(request.body)["capabilities"]), 201)

    def deposit(self, request: Request) -> Response:
        """Pushes a frame to a resident agent, or leaves it in an inbox."""
        nid, body = request.rest[0], request.body
        name = next((name for name, agent in self.agents.items() if agent["nid"] == nid), None)
        if name is None:
            raise NpsError("CLIENT-NOT-FOUND", "NDP-RESOLVE-NOT-FOUND")
        if endpoint := self.config.get("resident", {}).get(name):
            with contextlib.closing(HTTPConnection(endpoint["host"], endpoint["port"], timeout=10)) as agent:
                agent.request("POST", "/", body, {"Content-Type": "application/nwp-frame"})
                agent.getresponse().read()
        else:
            self.inboxes.deposit(nid, body)
        return Response({}, 201)

    def pull(self, request: Request) -> Response:
        """The oldest messages of an inbox, or its depth."""
        if request.rest[1:] == ["depth"]:
            return Response({"depth": len(self.inboxes.waiting[request.rest[0]])})
        messages = self.inboxes.peek(request.rest[0], int(request.query.get("batch", 1)))
        return Response({"messages": messages})

    def acknowledge(self, request: Request) -> Response:
        """Removes a message that was pulled."""
        self.inboxes.acknowledge(request.rest[0], request.rest[1])
        return Response({})


def start(config: Json) -> Role:
    """Starts the role."""
    log_file = Path(config["state_dir"], "frames.log")
    if config.get("log_to") == "stdout":
        # The real standard output carries the launcher's replies.
        log_file = log_file.with_name("stdout.log")
        sys.stdout = log_file.open("a", encoding="utf-8")
    host = Host(config)
    base = serve(
        {
            "POST /announce": host.admit,
            "GET /resolve": host.resolve,
            "GET /graph": host.graph,
            "GET /anchors/*": host.anchor,
            "POST /agents": host.issue,
            "POST /inbox/*": host.deposit,
            "GET /inbox/*": host.pull,
            "DELETE /inbox/*": host.acknowledge,
        }
    )
    if "announce_to" in config:
        spawn(host.announce)
    description = {
        "nid": host.identity.nid,
        "public_key": public(host.identity.root),
        "key_file": str(host.identity.key_file),
        "agents": host.agents,
        "log_file": str(log_file),
    }
    urls = {name: f"{base}/{name}" for name in ("announce", "resolve", "graph", "anchors", "agents", "inbox")}
    endpoints = urls | {"ncp": host.ncp, "push": urls["inbox"]}
    return Role(endpoints, {"describe": lambda _request: description, "echo": echo})
