"""The role `service`: the SDK's orchestrator behind its Anchor, or its Action Node.

Only the Anchor makes a trace context, and only the Action Node has a task store. So a service that
runs TaskFrames is an Anchor, and any other is an Action Node.
"""

import asyncio
import json
import uuid
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack

import httpx
from nps_sdk.core.status_codes import to_http_status
from nps_sdk.nop.error_codes import NOP_ERROR_TO_NPS_STATUS
from nps_sdk.nop.frames import AlignStreamFrame, DelegateFrame, TaskFrame
from nps_sdk.nop.orchestrator import NopOrchestrator
from nps_sdk.nop.store import InMemoryNopTaskStore
from nps_sdk.nop.worker import PreflightResult
from nps_sdk.nwp.action_node_server import (
    ActionContext,
    ActionExecutionError,
    ActionExecutionResult,
    ActionNodeApp,
    ActionNodeOptions,
    ActionSpec,
    IActionNodeProvider,
)
from nps_sdk.nwp.anchor_server import (
    AnchorActionError,
    AnchorActionSpec,
    AnchorNodeApp,
    AnchorNodeOptions,
    InvokeContext,
)
from nps_sdk.nwp.frames import ActionFrame

import web
from hosting import Json, Node, Unsupported


class Workers:
    """The SDK's `INopWorkerClient`, over the binding's HTTP."""

    def __init__(self, http: httpx.AsyncClient, url: str) -> None:
        self.http = http
        self.url = url

    async def delegate(self, frame: DelegateFrame) -> AsyncIterator[AlignStreamFrame]:
        response = await self.http.post(self.url, json=frame.to_dict())
        for line in response.iter_lines():
            yield AlignStreamFrame.from_dict(json.loads(line))

    async def preflight(
        self,
        agent_nid: str,
        action: str,
        *,
        estimated_npt: int = 0,
        required_capabilities: Sequence[str] | None = None,
    ) -> PreflightResult:
        probe = {"action": "preflight", "target_agent_nid": agent_nid, "params": {"action": action}}
        response = await self.http.post(self.url, json=probe)
        return PreflightResult(agent_nid, response.json()["data"][0]["available"])


class Tasks:
    """Hands an Action's TaskFrame to the orchestrator, with the trace context that the Anchor made."""

    def __init__(self, config: Json, http: httpx.AsyncClient) -> None:
        self.config = config
        self.http = http
        self.orchestrator = NopOrchestrator(Workers(http, config["worker_url"]), InMemoryNopTaskStore())

    async def run(self, action_id: str, frame: ActionFrame, context: InvokeContext) -> object:
        trace = {"trace_id": context.trace_id, "span_id": context.span_id}
        members = self.config["actions"][action_id]["task"]
        task = TaskFrame.from_dict({**members, "task_id": str(uuid.uuid4()), "context": trace})
        await self.http.post(self.config["task_frame_url"], json=task.to_dict())
        result = await self.orchestrator.execute(task)
        if result.error_code is not None:
            status = NOP_ERROR_TO_NPS_STATUS[result.error_code]
            raise AnchorActionError(
                to_http_status(status), status, result.error_code, result.error_message or ""
            )
        return result.aggregated_result

    async def status(self, request: Json) -> Json:
        record = await self.orchestrator.get_status(request["task_id"])
        if record is None:
            raise LookupError(f"the orchestrator has no task {request['task_id']}")
        # The SDK records an error for each node, but none for the task.
        return {"state": record.state.value, "error": None}


class FixedActions(IActionNodeProvider):
    """Actions that end, after a delay, as the configuration says."""

    def __init__(self, actions: Json) -> None:
        self.actions = actions

    async def execute(self, frame: ActionFrame, context: ActionContext) -> ActionExecutionResult:
        action = self.actions[frame.action_id]
        await asyncio.sleep(action.get("delay_ms", 0) / 1000)
        if error := action.get("error"):
            status = error["status"]
            raise ActionExecutionError(to_http_status(status), status, error["error"], error["message"])
        return ActionExecutionResult(action["result"])


async def start(config: Json, resources: AsyncExitStack) -> Node:
    if config.get("builds_task_frames"):
        raise Unsupported("nps-lib leaves it to its host to turn an Action into a TaskFrame")
    nid, actions = config["nid"], config["actions"]
    runs_tasks = ["task" in action for action in actions.values()]
    if not any(runs_tasks):
        options = ActionNodeOptions(nid, "", dict.fromkeys(actions, ActionSpec(async_=True)))
        return Node({"nwp": web.serve(ActionNodeApp(options, FixedActions(actions)), resources)})
    if not all(runs_tasks):
        raise Unsupported("nps-lib has no node with both a trace context and a task store")

    tasks = Tasks(config, await web.client(resources))
    anchor = AnchorNodeOptions(nid, "", dict.fromkeys(actions, AnchorActionSpec(async_=True)))
    app = AnchorNodeApp(anchor, invoke_handler=tasks.run)
    return Node({"nwp": web.serve(app, resources)}, {"task_status": tasks.status})
