"""The NDP operations."""

from datetime import UTC, datetime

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
    if not valid:
        # In the SDK it is the registry that turns a bad signature into a code.
        registry, now = NdpRegistryProfile("local-dev"), datetime.now(UTC)
        output["error"] = registry.apply_announce(
            given["frame"], signature_valid=valid, received_at=now
        ).error_code
    return output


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
        # The SDK notices a stale entry, but never reports it with a code.
        "resolve_error": registry.has_stale_entry(now) or None,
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
