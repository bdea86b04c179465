"""The NDP Registry: resolves a cluster to its active Anchor (NPS-4 §9)."""

import threading

from second_node.announces import Announces
from second_node.web import Request, Response, serve
from second_node.wire import Json, NpsError, Role, caps


def epoch_of(frame: Json) -> int:
    """The epoch of an announce."""
    return int(frame.get("cluster_epoch", 1))


def is_anchor(frame: Json) -> bool:
    """Whether an announce is a candidate for owning its cluster."""
    return "anchor" in frame.get("node_roles", [])


class Registry:
    """Announces, and the highest epoch that each cluster has had."""

    def __init__(self, config: Json) -> None:
        self.lock = threading.Lock()
        self.announces = Announces(config["member_keys"])
        self.floor: dict[str, int] = {}

    def announce(self, request: Request) -> Response:
        """Takes an AnnounceFrame."""
        frame = request.frame()
        self.announces.verify(frame)
        cluster = frame.get("cluster_anchor", "")
        with self.lock:
            self.announces.store(frame)
            if is_anchor(frame):
                self.floor[cluster] = max(self.floor.get(cluster, 1), epoch_of(frame))
        return Response(b"", 202)

    def resolve(self, request: Request) -> Response:
        """Names the one live Anchor of the highest epoch."""
        cluster = request.query.get("cluster_anchor", "")
        with self.lock:
            anchors = [each for each in self.announces.live(cluster) if is_anchor(each)]
            top = self.floor.get(cluster, 1)
        owners = [each for each in anchors if epoch_of(each) == top]
        if not owners:
            raise NpsError("CLIENT-NOT-FOUND", "NDP-RESOLVE-NOT-FOUND")
        if len(owners) > 1:
            raise NpsError("CLIENT-CONFLICT", "NDP-CLUSTER-SPLIT")
        content = {"active_nid": owners[0]["nid"], "cluster_epoch": top}
        return Response(caps("nps:system:cluster:resolve", content))


def start(config: Json) -> Role:
    """Starts the role."""
    registry = Registry(config)
    base = serve({"POST /announce": registry.announce, "GET /resolve": registry.resolve})
    return Role({"announce": f"{base}/announce", "resolve": f"{base}/resolve"})
