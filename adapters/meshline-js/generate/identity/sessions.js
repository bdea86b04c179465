// `session_auth`, and the requests that a relay must not accept.

import { bound } from "../../lib/binding.js";
import { without } from "../../lib/json.js";
import { ACCOUNT_MODE, DEVICE_MODE, authPayload } from "../../lib/session.js";
import { answer, operationFile } from "../answers.js";
import {
  CONTEXT,
  NOW,
  OTHER_MAGIC,
  OTHER_REGISTRY,
  OTHER_RELAY,
  RECIPIENT,
  RELAY,
  SENDER,
  encodedFor,
} from "../fixtures.js";
import { SIGNATURE_SHAPES, bothWays, scalars, search } from "../support.js";

/** @import { JsonObject } from "../../lib/json.js" */

const ENDPOINT = "wss://Relay.Example:8443/meshline/v1";
const ORIGIN = "https://relay.example:8443";

/** @param {typeof SENDER} party */
function sessionsOf({ privateKeys, body, certify }) {
  return {
    device: {
      mode: DEVICE_MODE,
      key: privateKeys.device,
      fields: { timestamp: NOW + 1, signer_certificate: certify(body) },
    },
    account: {
      mode: ACCOUNT_MODE,
      key: privateKeys.account,
      fields: { account_public_key: body.account_public_key },
    },
  };
}

const SESSIONS = sessionsOf(SENDER);
const KINDS = /** @type {const} */ (["device", "account"]);

/**
 * @param {(typeof KINDS)[number]} kind
 * @param {string} nonce
 * @returns {JsonObject}
 */
function signedRequest(kind, nonce, key = SESSIONS[kind].key) {
  const { mode, fields } = SESSIONS[kind];
  const payload = authPayload(
    mode,
    { nonce, ...fields },
    { context: CONTEXT, relayId: RELAY.id, endpoint: ENDPOINT },
  );
  return { nonce, ...fields, [mode.signatureMember]: mode.sign(key, bound(payload, CONTEXT)) };
}

/** Any visible ASCII may be in a nonce. With this one, the account's signature has a high S. */
const NONCE = search(
  (attempt) => `"${encodedFor(`challenge ${attempt}`)}\\`,
  (nonce) => SIGNATURE_SHAPES.high_s(scalars(signedRequest("account", nonce).account_signature)),
);

/**
 * @param {(typeof KINDS)[number]} kind
 * @param {JsonObject} request
 */
function challengeWith(kind, request) {
  return { private_key: SESSIONS[kind].key, relay_id: RELAY.id, endpoint: ENDPOINT, nonce: NONCE, request };
}

/** @param {(typeof KINDS)[number]} kind */
function proof(kind) {
  const request = signedRequest(kind, NONCE);
  const shared = { account: SENDER.account, relay_id: RELAY.id, origin: ORIGIN, nonce: NONCE };
  const payloads = {
    device: { $type: "meshline.relay.auth", ...shared, device_id: SENDER.deviceId, timestamp: NOW + 1 },
    account: {
      $type: "meshline.relay.account_auth",
      ...shared,
      account_public_key: SENDER.body.account_public_key,
    },
  };
  const output = answer(`${kind}-auth`, challengeWith(kind, request), {
    auth_payload: payloads[kind],
    request_valid: true,
  });
  return /** @type {JsonObject} */ ({
    ...without(output, ["account", "public_key", "request_valid"]),
    request,
  });
}

/** @typedef {Record<string, { nonce_override?: string, request_extra_fields?: JsonObject, [field: string]: unknown }>} Changes */

/** @type {Changes} */
const STILL_VALID = {
  as_signed: {},
  over_https: { endpoint: ORIGIN },
  another_path_and_port_spelling: { endpoint: "wss://relay.example:08443/other" },
  request_names_another_target: {
    request_extra_fields: {
      relay_id: OTHER_RELAY.id,
      origin: "https://other.example",
      $context: OTHER_MAGIC,
    },
  },
  request_names_another_signer: {
    request_extra_fields: { account: RECIPIENT.account, device_id: RECIPIENT.deviceId, $type: "x" },
  },
};

/** @type {Changes} */
const NO_LONGER_VALID = {
  another_relay: { trusted_relay_id: OTHER_RELAY.id },
  another_host: { endpoint: "wss://other.example:8443/meshline/v1" },
  default_port: { endpoint: "wss://relay.example/meshline/v1" },
  trailing_dot: { endpoint: "wss://relay.example.:8443/meshline/v1" },
  another_magic: { network_context: OTHER_MAGIC },
  another_registry: { network_context: OTHER_REGISTRY },
  another_nonce: { nonce_override: encodedFor("another challenge") },
  nonce_in_lower_case: { nonce_override: NONCE.toLowerCase() },
  legacy_signature: { signature_field: "legacy_signature" },
  legacy_signature_at_another_relay: {
    signature_field: "legacy_signature",
    trusted_relay_id: OTHER_RELAY.id,
  },
  another_signer: {
    request_extra_fields: { ...sessionsOf(RECIPIENT).device.fields, ...sessionsOf(RECIPIENT).account.fields },
  },
  request_cannot_name_the_relay: {
    trusted_relay_id: OTHER_RELAY.id,
    request_extra_fields: { relay_id: RELAY.id },
  },
  request_cannot_name_the_origin: {
    endpoint: "https://other.example",
    request_extra_fields: { origin: ORIGIN },
  },
  request_cannot_name_the_context: {
    network_context: OTHER_REGISTRY,
    request_extra_fields: { $context: CONTEXT },
  },
};

export function sessionAuth() {
  const proofs = { device: proof("device"), account: proof("account") };
  const asSigned = {
    trusted_relay_id: RELAY.id,
    endpoint: ENDPOINT,
    network_context: CONTEXT,
    signature_field: "signature",
  };
  const verification_cases = bothWays(STILL_VALID, NO_LONGER_VALID, (name, changes, signature_valid) => {
    const received = { ...asSigned, ...changes };
    for (const kind of KINDS) {
      const request = {
        ...signedRequest(kind, NONCE),
        nonce: changes.nonce_override ?? NONCE,
        ...changes.request_extra_fields,
      };
      const signature = proofs[kind][received.signature_field];
      answer(`${kind}-auth-verification`, { ...received, request, signature }, { signature_valid });
    }
    return { name, ...received, expected_signature_valid: signature_valid };
  });
  return {
    signers: {
      account_ref: "/device_certificate/account",
      account_private_key_ref: "/device_certificate/private_key",
      account_public_key_ref: "/device_certificate/public_key",
      device_private_key_ref: "/device_certificate/device_private_key",
      device_public_key_ref: "/device_certificate/device_public_key",
      device_id_ref: "/device_identity/derived_device_id",
    },
    target: { relay_id: RELAY.id, endpoint: ENDPOINT },
    challenge: { nonce: NONCE, created_at: NOW, expires_at: NOW + 60 },
    device_auth: proofs.device,
    account_auth: proofs.account,
    verification_cases,
  };
}

/** @param {(typeof KINDS)[number]} kind */
export function requestVectors(kind) {
  const good = signedRequest(kind, NONCE);
  const member = SESSIONS[kind].mode.signatureMember;
  const requests = {
    signed_for_another_challenge: signedRequest(kind, encodedFor("another challenge")),
    nonce_changed_after_signing: { ...good, nonce: encodedFor("another challenge") },
    signed_by_another_key: signedRequest(kind, NONCE, sessionsOf(RECIPIENT)[kind].key),
    legacy_signature: { ...good, [member]: proof(kind).legacy_signature },
    signature_padded: { ...good, [member]: `${good[member]}==` },
  };
  /** @type {[string, [object, Record<string, unknown>]][]} */
  const cases = bothWays({ as_signed: good }, requests, (id, request, request_valid) => [
    id,
    [challengeWith(kind, request), { request_valid }],
  ]);
  return operationFile(
    `${kind}-auth`,
    `Whether a request proves the ${kind}'s key for this challenge.`,
    Object.fromEntries(cases),
  );
}
