// Ids of relays, accounts, devices, groups and messages (accounts-and-devices.md, and the core
// objects of the registry and of groups).

import { createHash } from "node:crypto";
import { bound, chainPrefix } from "./binding.js";
import { base58Check, base64url, decode, decodeBase58Check, isEncoded, sha256 } from "./encoding.js";
import { Refusal, pick, unlessRefused } from "./json.js";
import { isPublicKey } from "./p256.js";

/** @import { JsonObject } from "./json.js" */

const ADDRESS_VERSION = 0x35;
const ID_BYTES = 16;

/**
 * The hash of the Neo N3 single-signature script: push the key, then call CheckSig.
 * @param {unknown} publicKey
 */
function scriptHash(publicKey) {
  if (!isPublicKey(publicKey)) throw new Refusal("not a public key");
  const script = Buffer.from(`0c21${decode(publicKey, 33).toString("hex")}4156e7b327`, "hex");
  return createHash("ripemd160").update(sha256(script)).digest();
}

/** @param {unknown} publicKey */
export function relayId(publicKey) {
  return `0x${scriptHash(publicKey).reverse().toString("hex")}`;
}

/**
 * @param {unknown} publicKey
 * @param {string} context
 */
export function accountId(publicKey, context) {
  const payload = Buffer.concat([Buffer.of(ADDRESS_VERSION), scriptHash(publicKey)]);
  return chainPrefix(context) + base58Check(payload);
}

/**
 * Whether `text` is an account id of the context's network.
 * @param {unknown} text
 * @param {string} context
 */
export function isAccountId(text, context) {
  const prefix = chainPrefix(context);
  if (typeof text !== "string" || !text.startsWith(prefix)) return false;
  const payload = unlessRefused(() => decodeBase58Check(text.slice(prefix.length), 21));
  return payload?.[0] === ADDRESS_VERSION;
}

/**
 * @param {"dev_" | "msg_"} prefix
 * @param {unknown} text
 */
export function isId(prefix, text) {
  return isEncoded(text, ID_BYTES, prefix);
}

/**
 * @param {JsonObject} source A certificate or an identity.
 * @returns {JsonObject}
 */
export function deviceIdentity(source) {
  const members = pick(source, ["account", "signing_public_key", "encryption_public_key"]);
  return { $type: "meshline.device.identity", ...members };
}

/**
 * @param {JsonObject} source A certificate or an identity.
 * @param {string} context
 */
export function deviceId(source, context) {
  return `dev_${shortHash(deviceIdentity(source), context)}`;
}

/**
 * @param {JsonObject} source
 * @param {string} context
 */
export function groupId(source, context) {
  const members = pick(source, ["creator", "nonce", "relay_id"]);
  return `grp_${shortHash({ $type: "meshline.group.identity", ...members }, context)}`;
}

/**
 * @param {JsonObject} identity
 * @param {string} context
 */
function shortHash(identity, context) {
  return base64url(sha256(bound(identity, context)).subarray(0, ID_BYTES));
}
