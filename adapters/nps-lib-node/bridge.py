"""The role `bridge`: the SDK's three inbound servers, on the transports that it leaves to its host."""

from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Annotated

import grpc
from nps_sdk.nwp.inbound import (
    A2A_AGENT_CARD_PATH,
    A2aInboundServer,
    BridgeInboundOptions,
    BridgeJsonRpcRequest,
    GrpcInboundService,
    GrpcRpcError,
    McpInboundServer,
    NwpUpstream,
    create_backends,
)
from pure_protobuf.annotations import Field
from pure_protobuf.message import BaseMessage
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

import web
from hosting import LOOPBACK, Json, Node


@dataclass
class InvokeRequest(BaseMessage):
    action_id: Annotated[str, Field(2)] = ""
    params_json: Annotated[bytes, Field(3)] = b""


@dataclass
class InvokeResponse(BaseMessage):
    http_status: Annotated[int, Field(1)]
    body_json: Annotated[bytes, Field(2)]
    task_id: Annotated[str, Field(3)]


async def serve_grpc(service: GrpcInboundService, resources: AsyncExitStack) -> str:
    async def invoke(
        request: InvokeRequest, context: "grpc.aio.ServicerContext[InvokeRequest, InvokeResponse]"
    ) -> InvokeResponse:
        try:
            answer = await service.invoke(request.action_id, request.params_json)
        except GrpcRpcError as error:
            await context.abort(grpc.StatusCode[error.status_code], error.detail)
        return InvokeResponse(answer.http_status, answer.body_json, answer.task_id)

    methods = {"Invoke": grpc.unary_unary_rpc_method_handler(invoke, InvokeRequest.loads, bytes)}
    ingress = grpc.method_handlers_generic_handler("labacacia.grpc_ingress.v1.NwpIngress", methods)
    server = grpc.aio.server(handlers=[ingress])
    port = server.add_insecure_port(f"{LOOPBACK}:0")
    await server.start()
    resources.push_async_callback(server.stop, None)
    return f"{LOOPBACK}:{port}"


def json_rpc_route(path: str, server: McpInboundServer | A2aInboundServer) -> Route:
    async def dispatch(request: Request) -> Response:
        call = BridgeJsonRpcRequest.from_dict(await request.json())
        answer = await server.dispatch(call)
        is_notification = call.id is None
        return Response(status_code=202) if is_notification else JSONResponse(answer.to_dict())

    return Route(path, dispatch, methods=["POST"])


async def start(config: Json, resources: AsyncExitStack) -> Node:
    options = BridgeInboundOptions(
        node_id=config["nid"],
        inbound_protocols=config["inbound_protocols"],
        upstreams=[NwpUpstream(upstream["name"], upstream["url"]) for upstream in config["upstreams"]],
        require_auth=False,
    )
    backends = create_backends(options, await web.client(resources, config["upstream_timeout_ms"] / 1000))
    a2a = A2aInboundServer(options, backends)

    async def agent_card(request: Request) -> Response:
        return JSONResponse(await a2a.build_agent_card(f"{request.base_url}a2a"))

    routes = [
        json_rpc_route("/mcp", McpInboundServer(options, backends)),
        json_rpc_route("/a2a", a2a),
        Route(A2A_AGENT_CARD_PATH, agent_card),
    ]
    url = web.serve(Starlette(routes=routes), resources)
    return Node(
        {
            "mcp": f"{url}/mcp",
            "a2a": f"{url}/a2a",
            "agent_card": url + A2A_AGENT_CARD_PATH,
            "grpc": await serve_grpc(GrpcInboundService(options, backends), resources),
        }
    )
