"""The role `anchor`: the SDK's `AnchorNodeApp`, and with `ha` its `AnchorEpochGuard`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, suppress

import httpx
from nps_sdk.nwp.anchor_client import MemberInfo, TopologyEvent, TopologySnapshot
from nps_sdk.nwp.anchor_server import (
    AnchorActionSpec,
    AnchorEpochGuard,
    AnchorNodeApp,
    AnchorNodeOptions,
    AnchorSnapshotRequest,
    AnchorStreamRequest,
    InMemoryAnchorTopologyService,
    InvokeContext,
    TopologyProtocolError,
)
from nps_sdk.nwp.frames import ActionFrame
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route

import web
from hosting import Json, Node, Unsupported

NO_INGEST = "nps-lib's Anchor takes no announces: it has a fixed member list, without versions or replay"
JOIN = "cluster.join"


class GuardedCluster:
    """Connects the epoch guard to subscribers, and gives it a write to guard.

    The guard decides every event, closure and refusal. A write that it lets through adds a member,
    so that a scenario can see whether a refused one was applied, and has no other effect.
    """

    def __init__(self, nid: str, ha: Json) -> None:
        self.anchor_nid = nid
        self.quorum_size: int = ha["quorum_size"]
        self.members: dict[str, MemberInfo] = {}
        self.streams: list[asyncio.Queue[TopologyEvent | None]] = []
        self.guard = AnchorEpochGuard(
            nid, ha["epoch"], ha["state"], on_event=self.push, close_streams=lambda: self.push(None)
        )

    def push(self, event: TopologyEvent | None) -> None:
        for stream in self.streams:
            stream.put_nowait(event)

    async def get_snapshot(self, request: AnchorSnapshotRequest) -> TopologySnapshot:
        return await InMemoryAnchorTopologyService(self.anchor_nid, self.members.values()).get_snapshot(
            request
        )

    async def subscribe(self, request: AnchorStreamRequest) -> AsyncIterator[TopologyEvent]:
        stream: asyncio.Queue[TopologyEvent | None] = asyncio.Queue()
        self.streams.append(stream)
        while (event := await stream.get()) is not None:
            yield event

    async def join(self, action_id: str, frame: ActionFrame, context: InvokeContext) -> None:
        announce = frame.params
        nid = announce["nid"]
        self.members[nid] = MemberInfo(nid, announce["node_roles"], announce["activation_mode"])

    async def handover(self, request: Json) -> Json:
        raise Unsupported("nps-lib's epoch guard can take ownership, but cannot give it away")

    async def lease_lost(self, request: Json) -> Json:
        # The guard learns of a successor only from a frame with its epoch, which it then refuses.
        with suppress(TopologyProtocolError):
            self.guard.check_inbound(request["epoch"], sender_anchor_nid=request["successor"])
        return {}

    async def quorum(self, request: Json) -> Json:
        if request["available"] < self.quorum_size:
            self.guard.on_quorum_lost(self.quorum_size, request["available"])
        else:
            self.guard.on_quorum_restored()
        return {}


def with_announces(app: web.AsgiApp) -> Starlette:
    """Carries an announce as the SDK carries a topology write: as an Action, with the epoch beside it."""

    async def announce(request: Request) -> Response:
        frame = await request.json()
        write = {"action_id": JOIN, "params": frame, "cluster_epoch": frame.get("cluster_epoch")}
        async with httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url=str(request.base_url)
        ) as sdk:
            answer = await sdk.post("/invoke", json=write, headers={"x-nwp-agent": frame["nid"]})
        return Response(answer.content, answer.status_code, answer.headers)

    return Starlette(routes=[Route("/announce", announce, methods=["POST"]), Mount("", app)])


async def start(config: Json, resources: AsyncExitStack) -> Node:
    nid = config["nid"]
    options = AnchorNodeOptions(node_id=nid, path_prefix="", require_topology_capability=True)
    if "ha" not in config:
        app = AnchorNodeApp(options, topology_service=InMemoryAnchorTopologyService(nid))
        return Node({"nwp": web.serve(app, resources), "announce": {"unsupported": NO_INGEST}})

    cluster = GuardedCluster(nid, config["ha"])
    options.actions[JOIN] = AnchorActionSpec(topology_write=True)
    app = AnchorNodeApp(
        options, topology_service=cluster, invoke_handler=cluster.join, epoch_guard=cluster.guard
    )
    url = web.serve(with_announces(app), resources)
    return Node(
        {"nwp": url, "announce": f"{url}/announce"},
        {"handover": cluster.handover, "lease_lost": cluster.lease_lost, "quorum": cluster.quorum},
    )
