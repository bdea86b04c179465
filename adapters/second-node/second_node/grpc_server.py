"""The Bridge's gRPC endpoint."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated

import grpc
from pure_protobuf.annotations import Field
from pure_protobuf.message import BaseMessage

from second_node.wire import NpsError, spawn

CODES = {
    "CLIENT-BAD-FRAME": grpc.StatusCode.INVALID_ARGUMENT,
    "CLIENT-BAD-PARAM": grpc.StatusCode.INVALID_ARGUMENT,
    "CLIENT-UNPROCESSABLE": grpc.StatusCode.INVALID_ARGUMENT,
    "CLIENT-NOT-FOUND": grpc.StatusCode.NOT_FOUND,
    "CLIENT-GONE": grpc.StatusCode.NOT_FOUND,
    "CLIENT-CONFLICT": grpc.StatusCode.ABORTED,
    "AUTH-UNAUTHENTICATED": grpc.StatusCode.UNAUTHENTICATED,
    "AUTH-FORBIDDEN": grpc.StatusCode.PERMISSION_DENIED,
    "LIMIT-RATE": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "LIMIT-BUDGET": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "LIMIT-PAYLOAD": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "LIMIT-RESOURCE": grpc.StatusCode.RESOURCE_EXHAUSTED,
    "SERVER-UNSUPPORTED": grpc.StatusCode.UNIMPLEMENTED,
    "SERVER-UNAVAILABLE": grpc.StatusCode.UNAVAILABLE,
    "DOWNSTREAM-UNAVAILABLE": grpc.StatusCode.UNAVAILABLE,
    "SERVER-TIMEOUT": grpc.StatusCode.DEADLINE_EXCEEDED,
}


@dataclass
class InvokeRequest(BaseMessage):
    """The request of `Invoke`, less its context."""

    action_id: Annotated[str, Field(2)] = ""
    params: Annotated[bytes, Field(3)] = b""


@dataclass
class InvokeResponse(BaseMessage):
    """The response of `Invoke`, less its task id."""

    http_status: Annotated[int, Field(1)] = 0
    body: Annotated[bytes, Field(2)] = b""


def serve_grpc(invoke: Callable[[str, bytes], bytes]) -> str:
    """Serves `Invoke`. Returns `host:port`."""

    def handle(data: bytes, context: grpc.ServicerContext) -> bytes:
        request = InvokeRequest.loads(data)
        try:
            return bytes(InvokeResponse(200, invoke(request.action_id, request.params)))
        except NpsError as error:
            context.abort(CODES.get(error.status, grpc.StatusCode.INTERNAL), error.code)

    service = grpc.method_handlers_generic_handler(
        "labacacia.grpc_ingress.v1.NwpIngress",
        {"Invoke": grpc.unary_unary_rpc_method_handler(handle)},
    )
    server = grpc.server(ThreadPoolExecutor(4), [service], options=[("grpc.so_reuseport", 0)])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    spawn(server.wait_for_termination)  # A server that nothing refers to is stopped.
    return f"127.0.0.1:{port}"
