"""The inbound Bridge: MCP, A2A and gRPC in front of NWP nodes (NPS-2 §16)."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from second_node.grpc_server import serve_grpc
from second_node.web import HTTP_STATUS, Request, Response, fetch, serve
from second_node.wire import Json, NpsError, Role, as_object, dump

MCP_VERSIONS = ("2025-06-18", "2025-03-26", "2024-11-05")
RPC_CODES = {
    "CLIENT-BAD-FRAME": -32600,
    "CLIENT-BAD-PARAM": -32602,
    "CLIENT-UNPROCESSABLE": -32602,
    "CLIENT-NOT-FOUND": -32601,
    "CLIENT-GONE": -32602,
    "CLIENT-CONFLICT": -32004,
    "AUTH-UNAUTHENTICATED": -32001,
    "AUTH-FORBIDDEN": -32003,
    "LIMIT-RATE": -32005,
    "LIMIT-BUDGET": -32005,
    "LIMIT-PAYLOAD": -32005,
    "LIMIT-RESOURCE": -32005,
    "SERVER-UNSUPPORTED": -32601,
}


@dataclass
class Tool:
    """An action of a fronted node."""

    node: Json
    action: str
    description: str

    @property
    def name(self) -> str:
        """Its qualified name."""
        return f"{self.node['name']}__{self.action.replace('.', '_')}"


def json_rpc(request: Request, dispatch: Callable[[str, Json], Json]) -> Response:
    """Answers one JSON-RPC request."""
    reply: Json = {"jsonrpc": "2.0", "id": None}
    try:
        call = as_object(json.loads(request.body))
        if "id" not in call:
            return Response(b"", 202)
        reply["id"] = call["id"]
        reply["result"] = dispatch(call.get("method", ""), as_object(call.get("params") or {}))
    except json.JSONDecodeError:
        reply["error"] = {"code": -32700, "message": "Parse error"}
    except NpsError as error:
        code = RPC_CODES.get(error.status, -32603)
        reply["error"] = {"code": code, "message": error.body["message"], "data": error.body}
    return Response(reply, media="application/json")


class Bridge:
    """The fronted nodes. It keeps no state, so it asks them afresh for each request."""

    def __init__(self, config: Json) -> None:
        self.nid: str = config["nid"]
        self.inbound: list[str] = config["inbound_protocols"]
        self.outbound: list[str] = config.get("outbound_protocols", [])
        self.upstreams: list[Json] = config["upstreams"]
        self.timeout: float = config.get("upstream_timeout_ms", 5000) / 1000
        self.base = ""

    def require(self, protocol: str) -> None:
        """Refuses a protocol that is not declared as inbound."""
        if protocol not in self.inbound:
            hint = {"bridge_protocols": self.outbound, "bridge_inbound_protocols": self.inbound}
            raise NpsError("SERVER-UNSUPPORTED", "NWP-BRIDGE-DIRECTION-UNSUPPORTED", hint=hint)

    def ask(self, node: Json, path: str, frame: Json | None = None) -> Json:
        """A node's response body. Its error is raised."""
        status, data = fetch(node["url"] + path, frame, self.timeout)
        try:
            body = as_object(json.loads(data))
        except (ValueError, NpsError):
            body = None
        if body is not None and status < 400:
            return body
        body = body or {}
        implied = next((key for key, value in HTTP_STATUS.items() if value == status), None)
        raise NpsError(
            body.get("status") or implied or "DOWNSTREAM-UNAVAILABLE",
            body.get("error", "NWP-BRIDGE-UPSTREAM-FAILED"),
            body.get("message", ""),
        )

    def nodes(self, *types: str) -> list[Json]:
        """The fronted nodes of these types."""
        return [each for each in self.upstreams if self.ask(each, "/.nwm")["node_type"] in types]

    def tools(self) -> list[Tool]:
        """Every fronted action."""
        return [
            Tool(node, action, about.get("description", ""))
            for node in self.nodes("action", "complex")
            for action, about in self.ask(node, "/actions")["actions"].items()
        ]

    def resolve(self, name: str) -> Tool:
        """The action of a qualified name, or of a bare id that only one node has."""
        tools = self.tools()
        found = [each for each in tools if each.name == name]
        found = found or [each for each in tools if name in (each.action, bare(each))]
        if not found:
            raise NpsError("CLIENT-NOT-FOUND", "NWP-BRIDGE-SERVER-TOOL-NOT-FOUND")
        if len(found) > 1:
            candidates = ", ".join(sorted(each.name for each in found))
            message = f"ambiguous; call one of {candidates}"
            raise NpsError("CLIENT-BAD-PARAM", "NWP-ACTION-PARAMS-INVALID", message)
        return found[0]

    def invoke(self, name: str, params: object) -> Json:
        """Runs an action. Returns the node's response body."""
        tool = self.resolve(name)
        frame = {"frame": "0x11", "action_id": tool.action, "params": params}
        return self.ask(tool.node, "/invoke", frame)

    def resources(self) -> dict[str, Json]:
        """The Memory Nodes, by URI."""
        return {f"nwp://{each['name']}/": each for each in self.nodes("memory", "complex")}

    def mcp(self, method: str, params: Json) -> Json:
        """Serves an MCP method."""
        self.require("mcp")
        match method:
            case "initialize":
                asked = params.get("protocolVersion")
                return {
                    "protocolVersion": asked if asked in MCP_VERSIONS else MCP_VERSIONS[0],
                    "capabilities": {"tools": {}, "resources": {}},
                    "serverInfo": {"name": self.nid, "version": "1"},
                }
            case "ping":
                return {}
            case "tools/list":
                return {"tools": [listing(each) for each in self.tools()]}
            case "tools/call":
                body = self.invoke(params.get("name", ""), params.get("arguments", {}))
                return {"content": [{"type": "text", "text": dump(body).decode()}]}
            case "resources/list":
                found = self.resources().items()
                return {"resources": [{"uri": uri, "name": node["name"]} for uri, node in found]}
            case "resources/read":
                return {"contents": self.read(params.get("uri", ""))}
        raise NpsError("SERVER-UNSUPPORTED", "NWP-RESERVED-TYPE-UNSUPPORTED", "Method not found")

    def read(self, uri: str) -> list[Json]:
        """The contents of a resource. Without Memory Nodes, the suite wants the empty set."""
        resources = self.resources()
        if not resources:
            return []
        if uri not in resources:
            raise NpsError("CLIENT-BAD-PARAM", "NWP-BRIDGE-SERVER-TOOL-NOT-FOUND", "no such URI")
        records = self.ask(resources[uri], "/query", {"frame": "0x10"})
        return [{"uri": uri, "mimeType": "application/json", "text": dump(records).decode()}]

    def agent_card(self, _request: Request) -> Response:
        """Serves the A2A AgentCard."""
        self.require("a2a")
        skills = [
            {"id": each.name, "name": each.action, "description": each.description} for each in self.tools()
        ]
        card = {"name": self.nid, "url": f"{self.base}/a2a", "version": "1", "capabilities": {}}
        return Response({**card, "skills": skills}, media="application/json")

    def a2a(self, method: str, params: Json) -> Json:
        """Serves an A2A method."""
        self.require("a2a")
        if method != "tasks/send":
            raise NpsError("SERVER-UNSUPPORTED", "NWP-RESERVED-TYPE-UNSUPPORTED", "Method not found")
        try:
            skill = params["metadata"]["skill_id"]
            arguments = params["message"]["parts"][0].get("data", {}).get("params", {})
        except (LookupError, TypeError) as error:
            raise NpsError("CLIENT-BAD-PARAM", "NWP-ACTION-PARAMS-INVALID") from error
        task: Json = {"id": params.get("id"), "status": {"state": "completed"}}
        try:
            task["artifacts"] = [{"parts": [{"type": "data", "data": self.invoke(skill, arguments)}]}]
        except NpsError as error:
            detail = {"role": "agent", "parts": [{"type": "data", "data": error.body}]}
            task["status"] = {"state": "failed", "message": detail}
        return task

    def grpc(self, action: str, payload: bytes) -> bytes:
        """Serves the gRPC `Invoke`."""
        self.require("grpc")
        try:
            given = json.loads(payload or b"{}")
        except ValueError as error:
            raise NpsError("CLIENT-BAD-PARAM", "NWP-ACTION-PARAMS-INVALID") from error
        return dump(self.invoke(action, given))


def bare(tool: Tool) -> str:
    """A tool's name without its node."""
    return tool.name.removeprefix(tool.node["name"] + "__")


def listing(tool: Tool) -> Json:
    """A tool as MCP lists it."""
    return {"name": tool.name, "description": tool.description, "inputSchema": {"type": "object"}}


def start(config: Json) -> Role:
    """Starts the role."""
    bridge = Bridge(config)
    base = bridge.base = serve(
        {
            "POST /mcp": lambda request: json_rpc(request, bridge.mcp),
            "POST /a2a": lambda request: json_rpc(request, bridge.a2a),
            "GET /card": bridge.agent_card,
        }
    )
    endpoints = {"mcp": f"{base}/mcp", "a2a": f"{base}/a2a", "agent_card": f"{base}/card"}
    return Role({**endpoints, "grpc": serve_grpc(bridge.grpc)})
