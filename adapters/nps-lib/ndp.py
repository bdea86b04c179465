"""The NDP operations."""

from datetime import datetime

from nps_sdk.ndp import error_codes
from nps_sdk.ndp.recovery_policy import evaluate_recovery
from nps_sdk.ndp.registry_profile import (
    NdpRegistryProfile,
    canonical_announce_json,
    verify_announce_signature,
)

from translation import Json, Operations


def announce_canonicalization(given: Json) -> Json:
    valid = verify_announce_signature(given["frame"], given["public_key"], given["signature"])
    output: Json = {"canonical_json": canonical_announce_json(given["frame"]), "signature_valid": valid}
    return output if valid else {**output, "error": error_codes.NDP_ANNOUNCE_SIGNATURE_INVALID}


def registry_consistency(given: Json) -> Json:
    registry, now = NdpRegistryProfile(given["profile"]), datetime.fromisoformat(given["now"])
    admissions = [
        registry.apply_announce(
            step["frame"],
            signature_valid=step["signature_valid"],
            received_at=datetime.fromisoformat(step.get("received_at", given["now"])),
        )
        for step in given["announces"]
    ]
    output: Json = {
        "decisions": [admission.decision.value for admission in admissions],
        "errors": [admission.error_code for admission in admissions],
        "live_nids": registry.live_nids(now),
        "highest_sequences": registry.highest_sequences,
        "resolve_error": error_codes.NDP_RESOLVE_STALE if registry.has_stale_entry(now) else None,
        "bridge_results": [
            registry.discover_bridges(query["direction"], query["protocol"], now)
            for query in given.get("bridge_queries", [])
        ],
    }
    if "cluster_query" in given:
        owner = registry.resolve_cluster(given["cluster_query"], now)
        output |= {
            "selected_nid": owner.nid,
            "selected_epoch": owner.epoch,
            "cluster_error": owner.error_code,
        }
    return output


OPERATIONS: Operations = {
    "ndp-announce-canonicalization": announce_canonicalization,
    "ndp-registry-consistency": registry_consistency,
    "ndp-alpha19-recovery-fences": lambda given: {"error": None, **evaluate_recovery(given)},
}
