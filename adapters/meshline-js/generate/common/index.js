import { without } from "../../lib/json.js";
import { answer } from "../answers.js";
import { CONTEXT, OTHER_MAGIC, OTHER_REGISTRY, SENDER, vectorFile } from "../fixtures.js";
import { AAD, CONTENT_KEY, ENVELOPE, PAYLOAD, PLAINTEXT } from "../message.js";
import { bothWays } from "../support.js";
import { bindingCases, formatCases } from "./binding.js";
import { base64urlSection, varintSection } from "./encodings.js";
import { canonicalJsonSection, contentTypes } from "./json.js";
import { payloadSection, x25519Section } from "./primitives.js";

/** @import { JsonObject } from "../../lib/json.js" */

const ENVELOPE_REF = "/object_types/signed_envelope/envelope";
const SIGNED = { public_key: SENDER.body.signing_public_key, original: ENVELOPE };

/**
 * The cases that keep, replace or remove an object's `$type`. Only the true type may pass.
 * @param {JsonObject} object
 * @param {(name: string, edit: { type?: string, remove?: true }, result: JsonObject, passes: boolean) => object} build
 */
function typeCases(object, build) {
  const type = String(object.$type);
  /** @type {Record<string, { type?: string, remove?: true }>} */
  const harmful = {
    version_suffix: { type: `${type}.v1` },
    another_case: { type: type.toUpperCase() },
    another_known_type: { type: "meshline.message.key_box.aad" },
    empty: { type: "" },
    removed: { remove: true },
  };
  return bothWays({ unedited: {} }, harmful, (name, edit, passes) =>
    build(
      name,
      edit,
      edit.remove ? without(object, ["$type"]) : { ...object, $type: edit.type ?? type },
      passes,
    ),
  );
}

function signedEnvelope() {
  const cases = typeCases(ENVELOPE, (name, { type, remove }, envelope, signature_valid) => {
    answer("envelope-tampering", { ...SIGNED, envelope }, { signature_valid });
    return { name, type_override: type, remove_type: remove, expected_signature_valid: signature_valid };
  });
  return { public_key: SIGNED.public_key, envelope: ENVELOPE, cases };
}

function messageAuthentication() {
  const cases = typeCases(AAD, (name, { type, remove }, aad, authenticated) => {
    answer("aad-tampering", { content_key: CONTENT_KEY, payload: PAYLOAD, aad }, { authenticated });
    return { name, aad_type_override: type, remove_aad_type: remove, expected_authenticated: authenticated };
  });
  return {
    content_key: CONTENT_KEY,
    envelope_ref: ENVELOPE_REF,
    plaintext_utf8_hex: PLAINTEXT.toString("hex"),
    cases,
  };
}

function signatureContext() {
  const others = { another_magic: OTHER_MAGIC, another_registry: OTHER_REGISTRY };
  const cases = bothWays({ trusted: CONTEXT }, others, (name, network_context, signature_valid) => {
    answer("envelope-tampering", { ...SIGNED, envelope: ENVELOPE, network_context }, { signature_valid });
    return { name, candidate_network_context: network_context, expected_signature_valid: signature_valid };
  });
  return { public_key: SIGNED.public_key, envelope_ref: ENVELOPE_REF, cases };
}

export function commonVectors() {
  return vectorFile({
    canonical_json: canonicalJsonSection(),
    base64url: base64urlSection(),
    unsigned_varint: varintSection(),
    object_types: {
      ...contentTypes(),
      signed_envelope: signedEnvelope(),
      message_authentication: messageAuthentication(),
    },
    network_binding: {
      format_cases: formatCases(),
      binding_cases: bindingCases(),
      signature_context: signatureContext(),
    },
    x25519: x25519Section(),
    encrypted_payload: payloadSection(),
  });
}
