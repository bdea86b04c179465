// Device certificates (accounts-and-devices.md, "DeviceCertificate"; push guide,
// "身份、证书与状态查询").

import { bound } from "./binding.js";
import * as curve25519 from "./curve25519.js";
import { isEncoded } from "./encoding.js";
import { isGatewayUrl } from "./gateway-url.js";
import { accountId } from "./identifiers.js";
import { isInteger, unlessRefused } from "./json.js";
import * as p256 from "./p256.js";
import { fits, invalidMembers } from "./rules.js";

/** @import { JsonObject } from "./json.js" */

const MAX_LIFETIME_SECONDS = 720 * 24 * 60 * 60;
const MAX_BYTES = 4096;

/**
 * @param {JsonObject} certificate
 * @param {string} context
 */
export function deviceSigningInput(certificate, context) {
  return bound(certificate, context, ["device_signature", "account_signature"]);
}

/**
 * @param {JsonObject} certificate
 * @param {string} context
 */
export function accountSigningInput(certificate, context) {
  return bound(certificate, context, ["account_signature"]);
}

/**
 * Adds both signatures, the device's first.
 * @param {JsonObject} body
 * @param {{ device: string, account: string }} privateKeys
 * @param {string} context
 * @returns {JsonObject}
 */
export function signCertificate(body, privateKeys, context, sign = p256.signDeterministically) {
  const device_signature = curve25519.sign(privateKeys.device, deviceSigningInput(body, context));
  const half = { ...body, device_signature };
  const account_signature = sign(privateKeys.account, accountSigningInput(half, context));
  return { ...half, account_signature };
}

/**
 * Whether the signatures of `original`, under its keys, cover `certificate`.
 * @param {JsonObject} certificate
 * @param {string} context
 */
export function verifyCertificate(certificate, context, original = certificate) {
  const byDevice = () => {
    const input = deviceSigningInput(certificate, context);
    return curve25519.verify(original.signing_public_key, input, original.device_signature);
  };
  const byAccount = () => {
    const input = accountSigningInput(certificate, context);
    return p256.verify(original.account_public_key, input, original.account_signature);
  };
  return { device: unlessRefused(byDevice) ?? false, account: unlessRefused(byAccount) ?? false };
}

/**
 * The field rules that a certificate breaks. Whether its signatures verify is a separate question.
 * @param {JsonObject} certificate
 * @param {string} context
 */
export function certificateFaults(certificate, context) {
  const { not_before: start, expires_at: end, push_gateway: gateway } = certificate;
  const members = invalidMembers(certificate, {
    $type: () => certificate.$type === "meshline.device.certificate",
    account: () => certificate.account === accountId(certificate.account_public_key, context),
    account_public_key: () => p256.isPublicKey(certificate.account_public_key),
    signing_public_key: () => isEncoded(certificate.signing_public_key, 32),
    encryption_public_key: () => isEncoded(certificate.encryption_public_key, 32),
    not_before: () => isInteger(start),
    expires_at: () =>
      isInteger(end) && (!isInteger(start) || (start < end && end - start <= MAX_LIFETIME_SECONDS)),
    push_gateway: () => gateway === undefined || isGatewayUrl(gateway),
    device_signature: () => isEncoded(certificate.device_signature, 64),
    account_signature: () => isEncoded(certificate.account_signature, 64),
  });
  return { members, tooLarge: !fits(certificate, MAX_BYTES) };
}

/**
 * The result of `device.status` (account-queries.md). `active` is a premise: no clock is read.
 * @param {JsonObject} certificate
 * @param {boolean} active
 */
export function deviceStatus(certificate, active) {
  return active ? { status: "active", expires_at: certificate.expires_at } : { status: "inactive" };
}
