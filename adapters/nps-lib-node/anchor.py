"""The role `anchor`: the SDK's `AnchorNodeApp`, and with `ha` its `AnchorEpochGuard`."""

from contextlib import AsyncExitStack

from nps_sdk.nwp.anchor_server import (
    AnchorEpochGuard,
    AnchorNodeApp,
    AnchorNodeOptions,
    InMemoryAnchorTopologyService,
)

import web
from hosting import Json, Node, Unsupported

NO_INGEST = "nps-lib's Anchor takes no announces: it has a fixed member list, without versions or replay"


async def no_consensus(request: Json) -> Json:
    raise Unsupported("nps-lib leaves leases, quorums and handovers to its host")


async def start(config: Json, resources: AsyncExitStack) -> Node:
    nid, ha = config["nid"], config.get("ha")
    app = AnchorNodeApp(
        AnchorNodeOptions(node_id=nid, path_prefix="", require_topology_capability=True),
        topology_service=InMemoryAnchorTopologyService(nid),
        epoch_guard=AnchorEpochGuard(nid, ha["epoch"], ha["state"]) if ha else None,
    )
    return Node(
        {"nwp": web.serve(app, resources), "announce": {"unsupported": NO_INGEST}},
        dict.fromkeys(("handover", "lease_lost", "quorum"), no_consensus),
    )
