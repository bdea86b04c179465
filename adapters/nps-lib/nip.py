"""The NIP operations."""

import asyncio
import json
from collections.abc import Callable
from datetime import datetime

from nps_sdk.nip import alpha19_policy, error_codes
from nps_sdk.nip.assurance_level import AssuranceLevel
from nps_sdk.nip.ca_client import NipCaClient, NipCaCrl
from nps_sdk.nip.frames import IdentFrame, RevokeFrame, TrustFrame
from nps_sdk.nip.identity import NipIdentity, _canonical_json
from nps_sdk.nip.revocation_policy import (
    NipRevocationEvaluation,
    NipRevocationMode,
    NipRevocationOutcome,
    NipRevocationSource,
)
from nps_sdk.nip.trust_validator import TrustFrameValidationContext, TrustFrameValidator
from nps_sdk.nip.verifier import (
    NipIdentVerifier,
    NipVerifierOptions,
    NipVerifyContext,
    _check_scope,
    nwp_path_matches,
)

from translation import Json, Operations, Unsupported, refusal


def rejection(code: str | None) -> Json:
    return {"error": code, "status": error_codes.NIP_ERROR_TO_NPS_STATUS.get(code or "")}


def refuse(request: Json, lacks: str, *members: str) -> None:
    """Declines a request that gives a fact for which the SDK has no place."""
    if any(member in request for member in members):
        raise Unsupported(f"nps-lib {lacks}")


def clock(request: Json) -> datetime:
    """The SDK would otherwise read the real time, and a request without one is not about expiry."""
    return datetime.fromisoformat(request.get("verification_time", "0001-01-01T00:00:00Z"))


def signed_form(frame: IdentFrame | TrustFrame | RevokeFrame, key: str) -> Json:
    signed = frame.unsigned_dict()
    return {
        "canonical_for_signing": _canonical_json(signed),
        "keys_in_canonical_order": list(json.loads(_canonical_json(signed))),
        "signature_field_excluded": "signature" not in signed,
        "signature_valid": NipIdentity.verify_signature(key, signed, frame.signature),
    }


def ident_signature(request: Json) -> Json:
    refuse(request, "verifies no grant or parent with an IdentFrame", "trust_grant", "parent_status")
    refuse(request, "reads extensions only from a certificate", "x509_extension", "certificate_extensions")
    refuse(request, "takes no scripted revocation sources with an IdentFrame", "revocation")
    wire = request.get("ident_frame") or request["ident_frame_after_tamper"]
    try:
        frame = IdentFrame.from_dict(wire)
    except ValueError as error:
        return {"match": False, **refusal(error)}

    key: str = request.get("issuer_public_key", "")
    issuers = dict.fromkeys(request.get("trusted_issuers", [frame.issued_by]), key)
    context = NipVerifyContext(
        required_capabilities=request.get("required_capabilities"),
        target_node_path=request.get("target_node"),
        as_of=clock(request),
    )
    result = asyncio.run(NipIdentVerifier(NipVerifierOptions(trusted_issuers=issuers)).verify(frame, context))
    signed = json.loads(_canonical_json(frame.unsigned_dict()))
    lineage = signed.get("lineage", {})
    return {
        **signed_form(frame, key),
        "metadata_excluded": "metadata" not in signed,
        "canonical_for_signing_includes_lineage": "lineage" in signed,
        "lineage_keys_in_canonical_order": list(lineage),
        "session_only_fields_absent": [
            name for name in ("parent_nid", "group_nid", "session_id") if name not in lineage
        ],
        "assurance_level_effective": (frame.assurance_level or AssuranceLevel.from_wire(None)).wire,
        "match": result.valid,
        "failed_step": result.step_failed or None,
        **rejection(result.error_code),
    }


def trust_frame(request: Json) -> Json:
    if "trust_frame_nodes" in request:
        node = request["request_node"]
        return {"nodes_match": any(nwp_path_matches(it, node) for it in request["trust_frame_nodes"])}
    refuse(
        request,
        "takes no facts about a grantor or its delegates",
        "delegated_signers",
        "grantor_cert_status",
        "grantor_held_capabilities",
    )
    frame = TrustFrame.from_dict(request["trust_frame"])
    context = TrustFrameValidationContext(
        trusted_grantors=frozenset([frame.grantor_nid]),
        expected_grantee_ca=frame.grantee_ca,
        as_of=clock(request),
    )
    result = TrustFrameValidator.validate(frame, context)
    return {
        **signed_form(frame, request.get("signer_public_key", "")),
        "trust_frame_valid": result.valid,
        **rejection(result.error_code),
    }


def revoke_frame(request: Json) -> Json:
    """The SDK reads and canonicalises the frame, but has none of the receiver's steps."""
    lacks = "has no receiver of RevokeFrames"
    refuse(request, lacks, "prior_revoke_applied")
    try:
        frame = RevokeFrame.from_dict(request["revoke_frame"])
    except ValueError as error:
        return rejection(str(error).partition(":")[0])
    except KeyError as member:
        raise Unsupported(f"nps-lib {lacks} to report the missing {member}") from member
    if set(request) - {"revoke_frame", "signer_public_key"}:
        raise Unsupported(f"nps-lib {lacks}")
    form = signed_form(frame, request.get("signer_public_key", ""))
    return {**form, "serial_field_absent": "serial" not in frame.unsigned_dict()}


def scope_matching(request: Json) -> Json:
    # The check takes a whole frame, and reads only its scope.
    blank = dict.fromkeys(
        ("nid", "pub_key", "issued_by", "issued_at", "expires_at", "serial", "signature"), ""
    )
    result = _check_scope(
        IdentFrame.from_dict({**blank, "scope": request["scope"]}), request["request"]["node"]
    )
    return {"match": result.valid, **rejection(result.error_code)}


def signed_crl(request: Json) -> Json:
    crl = NipCaCrl.from_dict({**request["body"], "signature": request["signature"]})
    return {
        "canonical_for_signing": _canonical_json(crl.unsigned_dict()),
        "signature_valid": NipCaClient.verify_crl_signature(crl, request["public_key"]),
    }


def ordered_sources(request: Json) -> list[NipRevocationSource]:
    sources = [NipRevocationSource(it["source"]) for it in request.get("sources", [])]
    if sources != [source for source in NipRevocationSource if source in sources]:
        raise Unsupported("nps-lib's policy leaves the order of sources to its caller")
    return sources


def revocation_policy(request: Json) -> Json:
    sources = ordered_sources(request)
    defaults = NipVerifierOptions()
    evaluation = NipRevocationEvaluation(
        NipRevocationMode(request.get("revocation_mode", defaults.revocation_mode)),
        request.get("ocsp_fail_open", defaults.ocsp_fail_open),
    )
    outcomes = (NipRevocationOutcome(it["outcome"]) for it in request["sources"])
    decision = next(filter(None, map(evaluation.observe, sources, outcomes)), None) or evaluation.complete()
    return {
        "valid": decision.valid,
        "failed_step": decision.failed_step or None,
        "consulted_sources": [source.value for source in evaluation.consulted_sources],
        **rejection(decision.error_code),
    }


def renewal_revocation(request: Json) -> Json:
    evaluate: Callable[[Json], Json] = alpha19_policy.evaluate_renewal
    if "ident" in request:
        evaluate = alpha19_policy.evaluate_phase3_advisory
    elif "sources" in request or "cached" in request:
        ordered_sources(request)
        evaluate = alpha19_policy.evaluate_revocation
    elif "canonical_digest" in request and "recorded" not in request:
        raise Unsupported("nps-lib's policy judges only a renewal that has a record")
    return evaluate(request)


OPERATIONS: Operations = {
    "nip-ident-signature": ident_signature,
    "nip-trust-frame": trust_frame,
    "nip-revoke-frame": revoke_frame,
    "nip-scope-matching": scope_matching,
    "nip-signed-crl": signed_crl,
    "nip-revocation-policy": revocation_policy,
    "nip-alpha19-renewal-revocation": renewal_revocation,
}
