"""The NWP operations that the SDK's Action and Anchor servers answer. They run in this process."""

import asyncio
import json
import re
from datetime import UTC, datetime, timedelta

import httpx
from nps_sdk.nwp import http_headers
from nps_sdk.nwp.action_node_server import (
    SYSTEM_TASK_CANCEL,
    SYSTEM_TASK_STATUS,
    ActionContext,
    ActionExecutionResult,
    ActionNodeApp,
    ActionNodeOptions,
    ActionSpec,
    IActionNodeProvider,
    InMemoryActionTaskStore,
)
from nps_sdk.nwp.anchor_client import MemberInfo
from nps_sdk.nwp.anchor_server import (
    AnchorEpochGuard,
    AnchorNodeApp,
    AnchorNodeOptions,
    InMemoryAnchorTopologyService,
)
from nps_sdk.nwp.frames import ActionFrame

from translation import Json, Unsupported

NODE = "urn:nps:node:example.org:node"
START = datetime(2026, 1, 1, tzinfo=UTC)
UNFINISHED = ("pending", "running")


async def post(app: ActionNodeApp | AnchorNodeApp, path: str, frame: Json, capabilities: str = "") -> Json:
    """The first line of the app's answer. No socket is opened."""
    request = httpx.Request(
        "POST", f"http://node.invalid{path}", json=frame, headers={http_headers.CAPABILITIES: capabilities}
    )
    # The SDK types an ASGI scope as a dict, and httpx as any mapping.
    transport = httpx.ASGITransport(app)  # type: ignore[arg-type]
    response = await transport.handle_async_request(request)
    body: Json = json.loads((await response.aread()).splitlines()[0])
    return body


def pick(body: Json, *names: str) -> Json:
    return {name: body[name] for name in names if name in body}


def kind(body: Json) -> str:
    return "CapsFrame" if "data" in body else "bare object"


class ScriptedNode(IActionNodeProvider):
    """An Action Node whose actions end as the vector says."""

    def __init__(self, given: Json, frames: list[Json]) -> None:
        named = {frame["action_id"] for frame in frames} - {SYSTEM_TASK_STATUS, SYSTEM_TASK_CANCEL}
        # Without a registry, a request has the node offer every action of the form `DOMAIN.VERB`.
        offered = {name: {"async": True} for name in named if re.fullmatch(r"[^.]+(\.[^.]+)+", name)}
        actions = {
            name: ActionSpec(async_=spec["async"], **pick(spec, "timeout_ms_default", "timeout_ms_max"))
            for name, spec in given.get("actions", offered).items()
        }
        self.step: Json = {}
        self.executions: list[ActionContext] = []
        self.tasks = InMemoryActionTaskStore()
        options = ActionNodeOptions(NODE, "", actions)
        self.app = ActionNodeApp(options, self, task_store=self.tasks, clock=self.now)

    def now(self) -> datetime:
        return START + timedelta(seconds=self.step.get("at_seconds", 0))

    async def execute(self, frame: ActionFrame, context: ActionContext) -> ActionExecutionResult:
        self.executions.append(context)
        if self.step.get("outcome") in UNFINISHED:
            await asyncio.Event().wait()
        if self.step.get("outcome") in ("failed", "cancelled"):
            raise RuntimeError("the vector makes this action fail")
        return ActionExecutionResult(self.step.get("result"))

    async def submit(self, step: Json) -> Json:
        if step.get("outcome") in UNFINISHED and not step["frame"].get("async"):
            raise Unsupported("this adapter leaves an action unfinished only as a task")
        self.step = step
        body = await post(self.app, "/invoke", step["frame"])
        # A task runs in the background: let it and the coroutine that it starts begin.
        for _ in range(2):
            await asyncio.sleep(0)
        return body


async def single_action(given: Json) -> Json:
    frame = given["frame"]
    node = ScriptedNode(given, [frame])
    task = None
    if "pre_state" in given and "task_id" in frame["params"]:
        task = node.tasks.create(frame["params"]["task_id"], "any.action", None, None)
        node.tasks.try_transition(task.task_id, task.status, given["pre_state"])
    body = await node.submit(given)
    if "error" in body:
        return {"dispatched": False, **pick(body, "error", "status")}
    output: Json = {"dispatched": True, "async": "task_id" in body, "response_kind": kind(body)}
    if node.executions:
        output["timeout_ms"] = node.executions[0].timeout_ms
    if "task_id" in body:
        output["response_data"] = pick(body, "status", "request_id")
    elif task is not None:
        data = body["data"][0]
        is_status = frame["action_id"] == SYSTEM_TASK_STATUS
        output["response_data"] = pick(data, "task_id", "status") if is_status else data
        output["post_state"] = task.status
    return output


async def repeated_action(given: Json) -> Json:
    node = ScriptedNode(given, [step["frame"] for step in given["sequence"]])
    first, *_, last = [await node.submit(step) for step in given["sequence"]]
    if "error" in last:
        return pick(last, "error", "status")
    return {
        "second_response_kind": kind(last),
        "second_response_result_equals_first": last.get("data") == first.get("data"),
        "executed_twice": len(node.executions) > 1,
    }


async def polled_action(given: Json) -> Json:
    if "polled_states" in given:
        raise Unsupported("nps-lib does not check the states that polls report")
    node = ScriptedNode(given, [given["initial"]])
    accepted = await node.submit({"frame": given["initial"]})
    poll = {"action_id": SYSTEM_TASK_STATUS, "params": pick(accepted, "task_id")}
    status = (await node.submit({"frame": poll}))["data"][0]
    return {
        "request_id_echoed": "request_id" in status
        and pick(status, "request_id") == pick(given["initial"], "request_id")
    }


def action_frame(given: Json) -> Json:
    play = repeated_action if "sequence" in given else polled_action if "initial" in given else single_action
    return asyncio.run(play(given))


def ask_anchor(path: str, given: Json) -> Json:
    cluster = given.get("cluster", {"anchor_nid": NODE, "version": 1, "members": []})
    members = [MemberInfo(**member) for member in cluster["members"]]
    app = AnchorNodeApp(
        AnchorNodeOptions(
            NODE, "", require_auth=False, require_topology_capability="ident_capabilities" in given
        ),
        topology_service=InMemoryAnchorTopologyService(cluster["anchor_nid"], members, cluster["version"]),
        epoch_guard=AnchorEpochGuard(cluster["anchor_nid"], own_epoch=cluster.get("cluster_epoch", 1)),
    )
    return asyncio.run(post(app, path, given["frame"], ",".join(given.get("ident_capabilities", []))))


def query(given: Json) -> Json:
    if "type" not in given["frame"]:
        raise Unsupported("nps-lib has no aggregation")
    if given.keys() & {"anchor_max_depth", "anchor_policy"}:
        raise Unsupported("nps-lib has no setting for the depth of a snapshot")
    body = ask_anchor("/query", given)
    if "error" in body:
        return pick(body, "error", "status")
    # NWP §12.1 lets an Anchor omit a `truncated` that is false.
    data = [{"truncated": False, **snapshot} for snapshot in body["data"]]
    return {"response_kind": kind(body), "response": {**body, "data": data}}


def subscribe(given: Json) -> Json:
    if "frame" not in given:
        raise Unsupported("nps-lib makes no report on a subscription's events or state")
    if "type" not in given["frame"] or "node_buffer_window" in given:
        raise Unsupported("nps-lib serves only topology.stream, and keeps no events to replay")
    body = ask_anchor("/subscribe", given)
    if "error" in body:
        return pick(body, "error", "status")
    ack = pick(body, "subscription_id", "status")
    return {"response_kind": kind(body), "response_data": [ack], "ack": ack}
