"""The service's NOP orchestrator: runs a TaskFrame, one node at a time (NPS-5 §3.5)."""

import json
import threading
import time
from queue import Empty, SimpleQueue
from secrets import token_hex
from uuid import uuid4

from second_node.web import fetch
from second_node.wire import Json, NpsError, spawn, stamp


def in_order(dag: Json) -> list[Json]:
    """The nodes in stable topological order."""
    waiting = {node["id"]: node for node in dag["nodes"]}
    edges = {(edge["from"], edge["to"]) for edge in dag.get("edges", [])}
    edges |= {(each, name) for name, node in waiting.items() for each in node.get("input_from") or []}
    order = []
    while waiting:
        ready = set(waiting) - {after for before, after in edges if before in waiting}
        if not ready:
            raise NpsError("CLIENT-BAD-FRAME", "NOP-TASK-DAG-CYCLE")
        order.append(waiting.pop(min(ready)))
    return order


def backoff(policy: Json, attempt: int) -> float:
    """The seconds to wait after an attempt, counted from 0."""
    factor = {"fixed": 1, "linear": attempt + 1}.get(policy.get("backoff", ""), 2**attempt)
    delay = min(policy.get("initial_delay_ms", 1000) * factor, policy.get("max_delay_ms", 30000))
    return float(delay / 1000)


class Task:
    """One run of a TaskFrame, and its record."""

    def __init__(self, frame: Json, worker_url: str, cancelled: threading.Event) -> None:
        self.frame = frame
        self.worker_url = worker_url
        self.cancelled = cancelled
        self.deadline: float = time.time() + frame.get("timeout_ms", 30000) / 1000
        self.record: Json = {"state": "pending", "error": None}

    def run(self) -> Json:
        """The results by node. A failure is recorded and raised."""
        try:
            nodes = in_order(self.frame["dag"])
            if self.frame.get("preflight"):
                self.record["state"] = "preflight"
                self.preflight(nodes)
            self.record["state"] = "running"
            results = {node["id"]: self.execute(node) for node in nodes}
        except NpsError as error:
            state = "cancelled" if self.cancelled.is_set() else "failed"
            self.record = {"state": state, "error": error.code}
            raise
        self.record["state"] = "completed"
        return results

    def delegation(self, node: Json) -> Json:
        """A DelegateFrame for a node."""
        return {
            "frame": "0x41",
            "parent_task_id": self.frame["task_id"],
            "subtask_id": str(uuid4()),
            "node_id": node["id"],
            "target_agent_nid": node["agent"],
            "action": node["action"],
            "params": {},
            "delegated_scope": {"actions": [node["action"]]},
            "idempotency_key": f"{self.frame['task_id']}:{node['id']}",
            "context": {**self.frame["context"], "span_id": token_hex(8)},
        }

    def preflight(self, nodes: list[Json]) -> None:
        """Probes each pair of agent and action."""
        pairs = {(node["agent"], node["action"]): node for node in nodes}
        for _, node in sorted(pairs.items()):
            probe = {"action": "preflight", "params": {"action": node["action"]}}
            answer = self.send({**self.delegation(node), **probe}, self.deadline)
            records = answer[-1].get("data") if answer else None
            if not (records and records[0].get("available")):
                raise NpsError("SERVER-UNAVAILABLE", "NOP-RESOURCE-INSUFFICIENT")

    def execute(self, node: Json) -> object:
        """Dispatches a node until it succeeds or may not be retried."""
        policy = node.get("retry_policy", {})
        retries = policy.get("max_retries", self.frame.get("max_retries", 2))
        frame = self.delegation(node)
        attempt = 0
        while True:
            limit = time.time() + node["timeout_ms"] / 1000 if "timeout_ms" in node else self.deadline
            answer = self.send(frame, limit)
            final = next((each for each in answer if each.get("is_final")), None)
            if final is None:
                raise NpsError("CLIENT-UNPROCESSABLE", "NOP-DELEGATE-REJECTED")
            if not (error := final.get("error")):
                return final.get("data")
            selected = "retry_on" not in policy or error["code"] in policy["retry_on"]
            if not (error.get("retryable") and selected and attempt < retries):
                raise NpsError("SERVER-INTERNAL", error["code"], error.get("message", ""))
            self.cancelled.wait(min(backoff(policy, attempt), self.deadline - time.time()))
            attempt += 1

    def send(self, frame: Json, limit: float) -> list[Json]:
        """A worker's frames, if they come before the limit and the task's deadline."""
        if self.cancelled.is_set():
            raise NpsError("CLIENT-CONFLICT", "NOP-TASK-CANCELLED")
        if time.time() >= self.deadline:
            raise NpsError("SERVER-TIMEOUT", "NOP-TASK-TIMEOUT")
        until = min(limit, self.deadline)
        answers: SimpleQueue[list[Json]] = SimpleQueue()
        spawn(lambda: answers.put(self.post({**frame, "deadline_at": stamp(until)})))
        try:
            return answers.get(timeout=max(0, until - time.time()))
        except Empty:
            code = "NOP-DELEGATE-TIMEOUT" if limit < self.deadline else "NOP-TASK-TIMEOUT"
            raise NpsError("SERVER-TIMEOUT", code) from None

    def post(self, frame: Json) -> list[Json]:
        """A worker's frames; none if it cannot be reached or understood."""
        try:
            status, body = fetch(self.worker_url, frame)
            lines = [json.loads(line) for line in body.splitlines() if line.strip()]
        except (NpsError, ValueError):
            return []
        return lines if status < 400 else []
