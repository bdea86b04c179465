"""The Anchor, alone or one of several: topology (NPS-2 §12) and ownership (CR-0009)."""

import base64
import contextlib
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from queue import SimpleQueue

from second_node.announces import Announces
from second_node.web import Request, Response, fetch, serve
from second_node.wire import CAPS, Json, NpsError, Role, as_object, caps, encode, spawn, stamp

DIFF = 0x02
FILTER_KEYS = {"tags_any", "tags_all", "node_roles"}
SHAPES = {"scope": str, "depth": int, "since_version": int, "filter": dict}
SWEEP_SECONDS = 0.05


def passes(member: Json, wanted: Json) -> bool:
    """Whether a member passes a `topology.filter`."""
    tags, roles = set(member.get("tags", [])), set(member["node_roles"])
    return (
        ("tags_any" not in wanted or not tags.isdisjoint(wanted["tags_any"]))
        and ("node_roles" not in wanted or not roles.isdisjoint(wanted["node_roles"]))
        and tags.issuperset(wanted.get("tags_all", []))
    )


def authorize(request: Request, *needed: str) -> None:
    """Refuses a caller that lacks a capability."""
    header = request.headers.get("X-NWP-Capabilities", "")
    held = {each.strip() for each in header.split(",")}
    if not all(each in held for each in needed):
        raise NpsError("AUTH-FORBIDDEN", "NWP-TOPOLOGY-UNAUTHORIZED")


@dataclass
class Subscriber:
    """One open stream. `None` in its queue closes it."""

    id: str
    wanted: Json
    queue: SimpleQueue[Json | None] = field(default_factory=SimpleQueue)

    def offer(self, event: Json, member: Json | None) -> None:
        """Queues an event, unless it is about a member that is filtered out."""
        if member is None or passes(member, self.wanted):
            self.queue.put({"frame": "0x02", "subscription_id": self.id, **event})

    def stream(self, opening: Json) -> Iterator[bytes]:
        """The response body."""
        yield server_event(CAPS, caps("nps:system:topology:stream", opening))
        while event := self.queue.get():
            yield server_event(DIFF, event)


def server_event(kind: int, frame: Json) -> bytes:
    """A frame as a server-sent event."""
    return b"data: " + base64.b64encode(encode(kind, frame)) + b"\n\n"


class Anchor:
    """The cluster's members, their history, and who owns the cluster."""

    def __init__(self, config: Json) -> None:
        self.lock = threading.RLock()
        self.nid: str = config["nid"]
        self.max_depth: int = config.get("max_depth", 3)
        self.ha: Json = config.get("ha") or {}
        self.cluster: str = self.ha.get("cluster") or self.nid
        self.epoch: int = self.ha.get("epoch", 1)
        self.state: str = self.ha.get("state", "active")
        self.degraded = False
        self.announces = Announces(config["member_keys"])
        self.members: dict[str, Json] = {}
        self.version = 0
        self.history: deque[tuple[Json, Json | None]] = deque(maxlen=config.get("retention", 256))
        self.subscribers: list[Subscriber] = []

    def publish(self, kind: str, payload: Json, member: Json | None = None) -> None:
        """Records an event under the next version, and pushes it."""
        self.version += 1
        event = {"event_type": kind, "seq": self.version, "payload": payload}
        self.history.append((event, member))
        for subscriber in self.subscribers:
            subscriber.offer(event, member)

    def describe(self, frame: Json) -> Json:
        """The member object of an announce."""
        roles = frame.get("node_roles") or [frame.get("node_type")]
        member = {
            "nid": frame["nid"],
            "node_roles": roles,
            "activation_mode": frame.get("activation_mode", "ephemeral"),
            "tags": frame.get("tags", []),
        }
        if "anchor" in roles:
            member["child_anchor"] = True
            member["member_count"] = len(self.announces.live(frame["nid"]))
        return member

    def reconcile(self) -> None:
        """Publishes every difference between the live announces and the known members."""
        live = {each["nid"]: self.describe(each) for each in self.announces.live(self.cluster)}
        for nid in [each for each in self.members if each not in live]:
            self.publish("member_left", {"nid": nid}, self.members.pop(nid))
        for nid, member in live.items():
            known = self.members.get(nid)
            self.members[nid] = member
            if known is None:
                self.publish("member_joined", member, member)
            elif known != member:
                keys = [key for key in known | member if known.get(key) != member.get(key)]
                self.updated(member, {key: member.get(key) for key in keys})

    def updated(self, member: Json, changes: Json) -> None:
        """Publishes a change to a member."""
        self.publish("member_updated", {"nid": member["nid"], "changes": changes}, member)

    def sweep(self) -> None:
        """Notices lapsed members, for ever."""
        while True:
            time.sleep(SWEEP_SECONDS)
            with self.lock:
                self.reconcile()

    def announce(self, request: Request) -> Response:
        """Takes a topology write."""
        frame = request.frame()
        self.announces.verify(frame)
        with self.lock:
            self.fence(frame)
            self.admit_write(frame)
            before, version = self.announces.latest.get(frame["nid"], {}), self.version
            self.announces.store(frame)
            self.reconcile()
            # Capabilities are not in the member object, but a change to them is an update.
            member, offered = self.members.get(frame["nid"]), frame.get("capabilities")
            if member and version == self.version and offered != before.get("capabilities"):
                self.updated(member, {"capabilities": offered})
        return Response(b"", 202)

    def parameters(self, frame: Json, kind: str, scopes: tuple[str, ...]) -> Json:
        """The checked `topology` member of a read."""
        if frame.get("type") != kind:
            raise NpsError("SERVER-UNSUPPORTED", "NWP-RESERVED-TYPE-UNSUPPORTED")
        topology = {
            key: each for key, each in as_object(frame.get("topology", {})).items() if each is not None
        }
        if not all(isinstance(topology[key], shape) for key, shape in SHAPES.items() if key in topology):
            raise NpsError("CLIENT-BAD-FRAME", "NWP-HTTP-FRAME-BODY-MALFORMED")
        if topology.get("scope", "cluster") not in scopes:
            raise NpsError("CLIENT-BAD-PARAM", "NWP-TOPOLOGY-UNSUPPORTED-SCOPE")
        if topology.get("depth", 1) > self.max_depth:
            raise NpsError("CLIENT-BAD-PARAM", "NWP-TOPOLOGY-DEPTH-UNSUPPORTED")
        if set(topology.get("filter", {})) - FILTER_KEYS:
            raise NpsError("CLIENT-BAD-PARAM", "NWP-TOPOLOGY-FILTER-UNSUPPORTED")
        self.fence(frame)
        return topology

    def query(self, request: Request) -> Response:
        """Serves `topology.snapshot`."""
        authorize(request, "topology:read")
        with self.lock:
            topology = self.parameters(request.frame(), "topology.snapshot", ("cluster", "member"))
            wanted = topology.get("filter", {})
            members = [each for each in self.members.values() if passes(each, wanted)]
            if topology.get("scope") == "member":
                members = [each for each in members if each["nid"] == topology.get("target_nid")]
            snapshot = {
                "version": self.version,
                "anchor_nid": self.nid,
                "cluster_size": len(self.members),
                "members": members,
                "cluster_epoch": self.epoch,
            }
        return Response(caps("nps:system:topology:snapshot", snapshot))

    def subscribe(self, request: Request) -> Response:
        """Serves `topology.stream`."""
        authorize(request, "topology:read", "topology:subscribe")
        frame = request.frame()
        with self.lock:
            topology = self.parameters(frame, "topology.stream", ("cluster",))
            subscriber = Subscriber(frame.get("subscription_id", ""), topology.get("filter", {}))
            opening = {"subscription_id": subscriber.id, "status": "open", "last_seq": self.version}
            opening["cluster_epoch"] = self.epoch
            since = topology.get("since_version", self.version)
            missed = [entry for entry in self.history if entry[0]["seq"] > since]
            if len(missed) < self.version - since:
                resync = {"event_type": "resync_required", "payload": {"reason": "version_too_old"}}
                subscriber.offer(resync, None)
                subscriber.queue.put(None)
            else:
                for event, member in missed:
                    subscriber.offer(event, member)
                self.subscribers.append(subscriber)
        return Response(subscriber.stream(opening), media="text/event-stream")

    def fence(self, frame: Json) -> None:
        """Refuses a frame of a later epoch, which shows that this Anchor is superseded."""
        epoch = frame.get("cluster_epoch", 1)
        if self.ha and self.state != "standby" and epoch > self.epoch:
            if self.state == "active":
                peers = [each["nid"] for each in self.ha["peers"]]
                successor = frame["nid"] if frame.get("nid") in peers else next(iter(peers), "")
                self.fail_over(successor, epoch, "active_lost")
            self.state = "fenced"
            raise NpsError("CLIENT-CONFLICT", "NWP-ANCHOR-EPOCH-FENCED")

    def admit_write(self, frame: Json) -> None:
        """Refuses a write unless this Anchor owns the cluster, with a quorum."""
        if self.state != "active" or self.degraded:
            raise NpsError("CLIENT-CONFLICT", "NWP-ANCHOR-NOT-LEADER")
        if frame.get("cluster_epoch", self.epoch) < self.epoch:
            raise NpsError("CLIENT-CONFLICT", "NDP-ANNOUNCE-CONFLICT", "the epoch has passed")

    def signal(self, name: str, details: Json) -> None:
        """Publishes an `anchor_state` event."""
        self.publish("anchor_state", {"field": name, "details": details})

    def fail_over(self, successor: str, epoch: int, reason: str) -> None:
        """Tells the subscribers of the new owner, and closes their streams."""
        details = {"successor_nid": successor, "cluster_epoch": epoch, "reason": reason}
        self.signal("anchor_failover", details)
        while self.subscribers:
            self.subscribers.pop().queue.put(None)

    def handover(self, order: Json) -> None:
        """Gives the cluster to a peer."""
        with self.lock:
            self.state, self.epoch = "standby", self.epoch + 1
            self.fail_over(order["successor"], self.epoch, "planned")

    def lease_lost(self, order: Json) -> None:
        """Learns that a peer has taken the cluster."""
        with self.lock:
            self.state, self.epoch = "standby", order["epoch"]
            self.fail_over(order["successor"], self.epoch, "active_lost")

    def quorum(self, order: Json) -> None:
        """Learns how many Anchors can be reached."""
        size, available = self.ha["quorum_size"], order["available"]
        with self.lock:
            lost = available < size
            if lost == self.degraded:
                return
            self.degraded = lost
            if lost:
                self.signal("anchor_quorum_lost", {"quorum_size": size, "available": available})
            elif self.state == "active":
                self.epoch += 1
                self.signal("anchor_quorum_restored", {"cluster_epoch": self.epoch})
        spawn(self.announce_self)

    def announce_self(self) -> None:
        """Posts this Anchor's health. It is unsigned, as the binding provides no key."""
        frame = {
            "frame": "0x30",
            "nid": self.nid,
            "node_roles": ["anchor"],
            "addresses": [],
            "capabilities": ["topology:read", "topology:subscribe"],
            "ttl": 300,
            "timestamp": stamp(time.time()),
            "graph_seq": self.version,
            "cluster_anchor": self.cluster,
            "cluster_epoch": self.epoch,
            "health": "degraded" if self.degraded else "healthy",
        }
        if url := self.ha.get("announce_to"):
            with contextlib.suppress(NpsError):
                fetch(url, frame)


def start(config: Json) -> Role:
    """Starts the role."""
    anchor = Anchor(config)
    spawn(anchor.sweep)
    base = serve(
        {
            "POST /nwp/query": anchor.query,
            "POST /nwp/subscribe": anchor.subscribe,
            "POST /announce": anchor.announce,
        }
    )
    role = Role({"nwp": f"{base}/nwp", "announce": f"{base}/announce"})
    if anchor.ha:
        role.operations.update(handover=anchor.handover, lease_lost=anchor.lease_lost, quorum=anchor.quorum)
    return role
