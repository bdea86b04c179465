"""The AaaS service: Actions, budgets and asynchronous tasks (NPS-2 §7)."""

import math
import re
import threading
import time
from secrets import token_hex
from uuid import uuid4

from second_node.orchestrator import Task
from second_node.web import Request, Response, fetch, serve
from second_node.wire import CAPS, Json, NpsError, Role, caps, dump, encode, spawn, stamp

TRACEPARENT = re.compile(r"00-(?!0{32})([0-9a-f]{32})-(?!0{16})([0-9a-f]{16})-([0-9a-f]{2})")
UNFINISHED = ("pending", "running")


def trace_context(request: Request) -> Json:
    """A new span, in the caller's trace if it has a valid one."""
    if parent := TRACEPARENT.fullmatch(request.headers.get("traceparent", "")):
        return {"trace_id": parent[1], "span_id": token_hex(8), "trace_flags": int(parent[3], 16)}
    return {"trace_id": token_hex(16), "span_id": token_hex(8), "trace_flags": 1}


def estimate(content: Json) -> int:
    """The CGN-Estimate of a logical payload (token-budget §2.2)."""
    return math.ceil(len(dump(content)) / 4)


def respond(request: Request, content: Json, status: int = 200) -> Response:
    """A result in the caller's encoding, if it fits the caller's budget."""
    cost = estimate(content)
    budget = request.headers.get("X-NWP-Budget", "")
    if budget.isdecimal() and cost > int(budget):
        raise NpsError("LIMIT-BUDGET", "NWP-BUDGET-EXCEEDED")
    frame = {**caps("nps:system:action:result", content), "token_est": cost}
    headers = {"X-NWP-Tokens": str(cost), "X-NWP-Tokens-Profile": "estimate"}
    body = encode(CAPS, frame, "msgpack") if request.packed else dump(frame)
    return Response(body, status, headers=headers)


class Service:
    """The configured Actions, the asynchronous jobs and the orchestrator's tasks."""

    def __init__(self, config: Json) -> None:
        self.config = config
        self.lock = threading.Lock()
        self.jobs: dict[str, Json] = {}
        self.stops: dict[str, threading.Event] = {}
        self.tasks: dict[str, Task] = {}

    def invoke(self, request: Request) -> Response:
        """Takes an ActionFrame."""
        frame = request.frame()
        name, params = frame.get("action_id"), frame.get("params") or {}
        if name == "system.task.status":
            with self.lock:
                return respond(request, self.job(params))
        if name == "system.task.cancel":
            return respond(request, self.cancel(params))
        if name not in self.config["actions"]:
            raise NpsError("CLIENT-NOT-FOUND", "NWP-ACTION-NOT-FOUND")
        action, context = self.config["actions"][name], trace_context(request)
        if frame.get("async"):
            return respond(request, self.submit(frame, action, context), 202)
        return respond(request, self.perform(action, context, threading.Event()))

    def perform(self, action: Json, context: Json, stop: threading.Event) -> Json:
        """Does what an Action is configured to do."""
        if "task" in action:
            return self.orchestrate(action["task"], context, stop)
        time.sleep(action.get("delay_ms", 0) / 1000)
        if error := action.get("error"):
            raise NpsError(error["status"], error["error"], error.get("message", ""))
        return dict(action["result"])

    def orchestrate(self, members: Json, context: Json, stop: threading.Event) -> Json:
        """Turns an Action into a TaskFrame, and runs it."""
        frame = {**members, "frame": "0x40", "task_id": str(uuid4()), "context": context}
        if url := self.config.get("task_frame_url"):
            fetch(url, frame)
        task = self.tasks[frame["task_id"]] = Task(frame, self.config["worker_url"], stop)
        return task.run()

    def task_status(self, order: Json) -> Json:
        """The orchestrator's record of a TaskFrame."""
        task = self.tasks.get(order["task_id"])
        return task.record if task else {"state": "pending", "error": None}

    def submit(self, frame: Json, action: Json, context: Json) -> Json:
        """Starts a job. Returns its acknowledgement."""
        task_id, now = str(uuid4()), stamp(time.time())
        known = {"task_id": task_id, "status": "pending", "request_id": frame.get("request_id")}
        job = {**known, "created_at": now, "updated_at": now, "result": None, "error": None}
        self.jobs[task_id], self.stops[task_id] = job, threading.Event()
        spawn(self.work, job, action, context)
        return {**known, "poll_url": f"nwp://localhost/actions/status/{task_id}"}

    def work(self, job: Json, action: Json, context: Json) -> None:
        """Runs a job to its end."""
        self.advance(job, "running")
        try:
            result = self.perform(action, context, self.stops[job["task_id"]])
        except NpsError as error:
            self.advance(job, "failed", error={**error.body, "code": error.code})
        else:
            self.advance(job, "completed", result=result)

    def advance(self, job: Json, status: str, **outcome: Json) -> bool:
        """Moves a job on, unless it has ended."""
        with self.lock:
            if job["status"] not in UNFINISHED:
                return False
            job.update(outcome, status=status, updated_at=stamp(time.time()))
            return True

    def job(self, params: Json) -> Json:
        """The job that a system Action names."""
        if params.get("task_id") not in self.jobs:
            raise NpsError("CLIENT-NOT-FOUND", "NWP-TASK-NOT-FOUND")
        return self.jobs[params["task_id"]]

    def cancel(self, params: Json) -> Json:
        """Cancels a job that has not ended."""
        job = self.job(params)
        if not self.advance(job, "cancelled"):
            raise NpsError("CLIENT-CONFLICT", f"NWP-TASK-ALREADY-{job['status'].upper()}")
        self.stops[job["task_id"]].set()
        return {"cancelled": True}


def start(config: Json) -> Role:
    """Starts the role."""
    service = Service(config)
    base = serve({"POST /nwp/invoke": service.invoke})
    return Role({"nwp": f"{base}/nwp"}, {"task_status": service.task_status})
