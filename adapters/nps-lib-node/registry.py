"""The role `registry`: the SDK's validator and in-memory registry, behind the binding's two routes."""

from contextlib import AsyncExitStack

from nps_sdk.core.status_codes import to_http_status
from nps_sdk.ndp.cluster import NdpClusterSplitError
from nps_sdk.ndp.error_codes import NDP_ERROR_TO_NPS_STATUS
from nps_sdk.ndp.frames import AnnounceFrame
from nps_sdk.ndp.registry import InMemoryNdpRegistry
from nps_sdk.ndp.validator import NdpAnnounceValidator
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import web
from hosting import Json, Node


def refusal(code: str, message: str | None) -> Response:
    status = NDP_ERROR_TO_NPS_STATUS[code]
    return JSONResponse({"status": status, "error": code, "message": message}, to_http_status(status))


async def start(config: Json, resources: AsyncExitStack) -> Node:
    registry = InMemoryNdpRegistry()
    validator = NdpAnnounceValidator()
    for nid, key in config["member_keys"].items():
        validator.register_public_key(nid, key)

    async def announce(request: Request) -> Response:
        frame = AnnounceFrame.from_dict(await request.json())
        verdict = validator.validate(frame)
        if verdict.error_code is not None:
            return refusal(verdict.error_code, verdict.message)
        registry.announce(frame)
        return Response(status_code=204)

    async def resolve(request: Request) -> Response:
        try:
            active = registry.resolve_cluster(request.query_params["cluster_anchor"])
        except NdpClusterSplitError as split:
            return refusal(split.error_code, str(split))
        if active is None:
            # The SDK names no code for a cluster without a live Anchor.
            return Response(status_code=404)
        return JSONResponse({"active_nid": active.nid, "cluster_epoch": active.cluster_epoch})

    routes = [Route("/announce", announce, methods=["POST"]), Route("/resolve", resolve)]
    url = web.serve(Starlette(routes=routes), resources)
    return Node({"announce": f"{url}/announce", "resolve": f"{url}/resolve"})
