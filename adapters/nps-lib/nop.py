"""The NOP operations."""

from itertools import pairwise

from nps_sdk.nop import error_codes, portable_profile, replay_policy
from nps_sdk.nop.models import TaskDag
from nps_sdk.nop.validation import DagValidator

from translation import Json, Operations, Unsupported

# The SDK wants a vector's category, which a request shows by one of its members.
RUNTIME_CATEGORIES = {
    "url": "callback",
    "raw_body": "hmac",
    "events": "lease",
    "dag_hash": "dedup_key",
    "delegated_scope": "delegation",
    "spawn_spec": "spawn_spec",
    "elapsed_seconds": "lifecycle",
}
# The SDK counts the nodes only of a graph that has been built.
MAX_GENERATED_NODES = 10_000


def linear_chain(generator: Json) -> Json:
    if generator["node_count_to_generate"] > MAX_GENERATED_NODES:
        raise Unsupported(f"this adapter builds no graph of more than {MAX_GENERATED_NODES} nodes")
    ids = [f"{generator['id_prefix']}{position}" for position in range(generator["node_count_to_generate"])]
    work = {"action": "nwp://example.org/work/invoke", "agent": "urn:nps:agent:example.org:worker"}
    return {
        "nodes": [{"id": name, **work} for name in ids],
        "edges": [{"from": earlier, "to": later} for earlier, later in pairwise(ids)],
    }


def dag_validation(request: Json) -> Json:
    if "delegation_chain" in request:
        raise Unsupported("nps-lib checks a chain's depth only while it executes a task")
    wire = request["dag"] if "dag" in request else linear_chain(request["dag_generator"])
    try:
        dag = TaskDag.from_dict(wire)
    except (KeyError, TypeError):
        return {"valid": False}
    result = DagValidator.validate(dag)
    return {
        "valid": result.is_valid,
        "node_count": len(result.topological_order or []),
        "error": result.error_code,
        "status": error_codes.NOP_ERROR_TO_NPS_STATUS.get(result.error_code or ""),
    }


def orchestrator_transcripts(request: Json) -> Json:
    nodes = [{"depends_on": [], "attempts": [], **node} for node in request["nodes"]]
    if any("duration_ms" in attempt for node in nodes for attempt in node["attempts"]):
        raise Unsupported("nps-lib's conformance mode has no clock")
    if any("min_required" in holder for holder in [request, *nodes]):
        raise Unsupported("nps-lib's conformance mode takes no `min_required`")
    return portable_profile.evaluate_orchestration({**request, "nodes": nodes})


def replay_retention(request: Json) -> Json:
    if "aggregate" in request:
        raise Unsupported("nps-lib's policy takes no choice of strategy")
    if "results" in request:
        request = {**request, "results": [{"state": "completed", **result} for result in request["results"]]}
    try:
        return replay_policy.evaluate_replay_retention(request)
    except KeyError as member:
        raise Unsupported(f"nps-lib's policy has no default for {member}") from member
    except ValueError as error:
        raise Unsupported(f"nps-lib's policy does not take this form: {error}") from error


def runtime_security(request: Json) -> Json:
    category = next((name for member, name in RUNTIME_CATEGORIES.items() if member in request), None)
    if category is None:
        raise Unsupported("nps-lib resolves no `spawn_spec_ref`")
    if any(event["op"] == "release" for event in request.get("events", [])):
        raise Unsupported("nps-lib cannot release a lease")
    try:
        return portable_profile.evaluate_runtime(category, request)
    except KeyError as member:
        raise Unsupported(f"nps-lib's profile has no default for {member}") from member


OPERATIONS: Operations = {
    "nop-dag-validation": dag_validation,
    "nop-orchestrator-transcripts": orchestrator_transcripts,
    "nop-alpha19-replay-retention": replay_retention,
    "nop-runtime-security-vectors": runtime_security,
}
