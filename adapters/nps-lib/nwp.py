"""The NWP operations."""

import dataclasses
import sys

from nps_sdk.nwp.alpha19_policy import evaluate_subscription_lease, normalize_manifest_metadata
from nps_sdk.nwp.memory_node_server import evaluate_filter
from nps_sdk.nwp.portable_profile import (
    BridgeLifecycleRequest,
    PortableNodeRequest,
    evaluate_bridge_lifecycle,
    evaluate_portable_node,
)

from nwp_context import llm_context
from nwp_servers import action_frame, query, subscribe
from translation import Json, Operations, Unsupported


def filter_dsl(given: Json) -> Json:
    # The SDK's in-memory filter has no step that parses, so a filter is always applied to something.
    return {"matches": evaluate_filter(given.get("record", {}), given["filter"])}


def hardening(given: Json) -> Json:
    is_lease = given.keys() & {"request", "operation", "policy", "expires_at"}
    if "policy" in given and "request" not in given:
        raise Unsupported("nps-lib applies a lease policy only when a subscription opens")
    if "transport_writable" in given:
        raise Unsupported("nps-lib's lease rules know nothing of the transport")
    try:
        return evaluate_subscription_lease(given) if is_lease else normalize_manifest_metadata(given)
    except ValueError as refusal:
        if str(refusal).startswith("unknown NWP"):
            raise Unsupported("nps-lib has no rule for this combination of members") from refusal
        raise


def portable_node(given: Json) -> Json:
    given = {"max_body_bytes": sys.maxsize, **given}
    request = PortableNodeRequest(**arguments(PortableNodeRequest, given))
    return decision(dataclasses.asdict(evaluate_portable_node(request)))


def bridge_lifecycle(given: Json) -> Json:
    given = {"protocol": "", "endpoint": "", "allow_http": False, **given}
    request = BridgeLifecycleRequest(**arguments(BridgeLifecycleRequest, given))
    return decision(dataclasses.asdict(evaluate_bridge_lifecycle(request)))


def arguments(request: type[PortableNodeRequest | BridgeLifecycleRequest], given: Json) -> Json:
    return {field.name: given[field.name] for field in dataclasses.fields(request) if field.name in given}


def decision(members: Json) -> Json:
    """Writes the lack of both an HTTP status and a frame as the vectors do."""
    output = {name: value for name, value in members.items() if value is not None}
    answers = output.keys() & {"http_status", "response_frame", "status"}
    return output if answers else {**output, "response": "none"}


OPERATIONS: Operations = {
    "nwp-action-frame": action_frame,
    "nwp-alpha19-hardening": hardening,
    "nwp-bridge-lifecycle": bridge_lifecycle,
    "nwp-filter-dsl": filter_dsl,
    "nwp-llm-context": llm_context,
    "nwp-portable-node-server": portable_node,
    "nwp-query-aggregation": query,
    "nwp-subscribe-frame": subscribe,
}
