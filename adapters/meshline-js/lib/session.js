// Relay origins and the proofs that open a session (authentication-and-sessions.md).

import { bound } from "./binding.js";
import * as curve25519 from "./curve25519.js";
import { isDomainName } from "./domain.js";
import { accountId, deviceId } from "./identifiers.js";
import { Refusal } from "./json.js";
import * as p256 from "./p256.js";

/** @import { JsonObject } from "./json.js" */
/**
 * What the relay knows without asking the client.
 * @typedef {{ context: string, relayId: string, endpoint: string }} Target
 */
/**
 * A kind of session.
 * @typedef {object} Mode
 * @property {(request: any, context: string) => JsonObject} claims The signer's part of the payload.
 * @property {(request: any, input: Buffer, signature: unknown) => boolean} verify
 * @property {string} signatureMember
 * @property {(privateKey: string) => string} publicKey
 * @property {p256.Signer} sign
 */

const ENDPOINT = /^(?:https|wss):\/\/(?<authority>[^/@]+)(?:\/.*)?$/;
const REFUSED_IN_ENDPOINT = /[\p{White_Space}\\?#]/u;
const MAX_ENDPOINT_BYTES = 512;

/**
 * The endpoint is checked as written. WHATWG's host parser then gives A-labels and RFC 5952 text.
 * @param {string} endpoint
 */
export function origin(endpoint) {
  const authority = ENDPOINT.exec(endpoint)?.groups?.authority;
  if (!authority || REFUSED_IN_ENDPOINT.test(endpoint) || Buffer.byteLength(endpoint) > MAX_ENDPOINT_BYTES) {
    throw new Refusal("not a relay endpoint");
  }
  const url = new URL(`https://${authority}`);
  if (!url.hostname.startsWith("[") && !isDomainName(url.hostname)) throw new Refusal("not an IDNA2008 name");
  return url.origin;
}

/** @type {Mode} */
export const DEVICE_MODE = {
  claims: ({ signer_certificate: certificate, timestamp }, context) => ({
    $type: "meshline.relay.auth",
    account: certificate.account,
    device_id: deviceId(certificate, context),
    timestamp,
  }),
  verify: (request, input, signature) =>
    curve25519.verify(request.signer_certificate.signing_public_key, input, signature),
  signatureMember: "device_signature",
  publicKey: (privateKey) => curve25519.publicKey("Ed25519", privateKey),
  sign: curve25519.sign,
};

/** @type {Mode} */
export const ACCOUNT_MODE = {
  claims: ({ account_public_key }, context) => ({
    $type: "meshline.relay.account_auth",
    account: accountId(account_public_key, context),
    account_public_key,
  }),
  verify: (request, input, signature) => p256.verify(request.account_public_key, input, signature),
  signatureMember: "account_signature",
  publicKey: p256.publicKey,
  sign: p256.signDeterministically,
};

/**
 * @param {Mode} mode
 * @param {JsonObject} request
 * @param {Target} target
 * @returns {JsonObject}
 */
export function authPayload(mode, request, { context, relayId, endpoint }) {
  return {
    ...mode.claims(request, context),
    relay_id: relayId,
    origin: origin(endpoint),
    nonce: request.nonce,
  };
}

/**
 * @param {Mode} mode
 * @param {JsonObject} request
 * @param {Target} target
 * @param {unknown} signature
 */
export function verifyProof(mode, request, target, signature = request[mode.signatureMember]) {
  return mode.verify(request, bound(authPayload(mode, request, target), target.context), signature);
}
