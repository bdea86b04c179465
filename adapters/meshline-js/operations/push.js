import { isPublicTarget } from "../lib/address.js";
import {
  accountSigningInput,
  certificateFaults,
  deviceSigningInput,
  deviceStatus,
  verifyCertificate,
} from "../lib/certificate.js";
import * as curve25519 from "../lib/curve25519.js";
import { decode, displayed } from "../lib/encoding.js";
import {
  confirmationApplies,
  confirmationRequest,
  judgeConfirmation,
  nextAction,
} from "../lib/gateway-http.js";
import { eligibility } from "../lib/eligibility.js";
import { heldGateways } from "../lib/gateway-state.js";
import { isGatewayUrl } from "../lib/gateway-url.js";
import { accountId, deviceId, deviceIdentity, groupId, relayId } from "../lib/identifiers.js";
import { canonicalSize } from "../lib/json.js";
import {
  deduplicate,
  deduplicationKey,
  notificationFaults,
  relaySigningInput,
  verifyNotification,
} from "../lib/notification.js";
import * as p256 from "../lib/p256.js";

/** @import { Operations } from "./index.js" */

/**
 * @param {unknown} key
 * @param {unknown} signature
 */
function requireAccountSigner(key, signature) {
  if (!p256.isPublicKey(key)) throw new Error("the original's key is malformed");
  decode(signature, 64);
}

/** @param {{ members: string[], tooLarge: boolean }} faults */
function fieldVerdicts({ members, tooLarge }) {
  return { invalid_fields: members, within_size_limit: !tooLarge };
}

/** @type {Operations} */
export const PUSH = {
  "meshline-keys"({
    network_context: context,
    recipient_device_identity: device,
    group_identity: group,
    ...keys
  }) {
    const accountKey =
      keys.certificate_account_private_key && p256.publicKey(keys.certificate_account_private_key);
    const relayKey = keys.relay_private_key && p256.publicKey(keys.relay_private_key);
    const { certificate_device_private_key: seed, recipient_account_public_key: recipientKey } = keys;
    return {
      certificate_account_public_key: accountKey,
      certificate_account: accountKey && accountId(accountKey, context),
      certificate_device_public_key: seed && curve25519.publicKey("Ed25519", seed),
      relay_public_key: relayKey,
      relay_id: relayKey && relayId(relayKey),
      recipient_account: recipientKey && accountId(recipientKey, context),
      recipient_device_id: device && deviceId(device, context),
      group_id: group && groupId(group, context),
    };
  },

  "meshline-device-certificate"(
    { network_context: context, certificate, first_certificate: first, ...keys },
    sign,
  ) {
    const { device_private_key: deviceKey, account_private_key: accountKey } = keys;
    const deviceInput = deviceSigningInput(certificate, context);
    const device_signature = deviceKey
      ? curve25519.sign(deviceKey, deviceInput)
      : certificate.device_signature;
    const half = { ...(deviceKey && { device_signature }), ...certificate };
    const accountInput = accountSigningInput(half, context);
    const account_signature = accountKey ? sign(accountKey, accountInput) : certificate.account_signature;
    const whole = { ...(accountKey && { account_signature }), ...half };
    const verified = verifyCertificate(whole, context);
    return {
      ...fieldVerdicts(certificateFaults(whole, context)),
      device_identity: deviceIdentity(whole),
      device_id: deviceId(whole, context),
      same_device: first && deviceId(first, context) === deviceId(whole, context),
      device_signing_input: displayed(deviceInput),
      device_signature,
      device_signature_valid: verified.device,
      account_signing_input: displayed(accountInput),
      account_signature,
      account_signature_valid: verified.account,
    };
  },

  "meshline-certificate-tampering"({ network_context, certificate, original }) {
    // A malformed original verifies nothing either, which would say nothing about the edit.
    decode(original.signing_public_key, 32);
    decode(original.device_signature, 64);
    requireAccountSigner(original.account_public_key, original.account_signature);
    const { device, account } = verifyCertificate(certificate, network_context, original);
    return { device_signature_valid: device, account_signature_valid: account };
  },

  "meshline-notification"({ network_context: context, notification, relay_private_key: key }, sign) {
    const input = relaySigningInput(notification, context);
    const relay_signature = key ? sign(key, input) : notification.relay_signature;
    const whole = { ...(key && { relay_signature }), ...notification };
    return {
      ...fieldVerdicts(notificationFaults(whole, context)),
      signing_input: displayed(input),
      relay_signature,
      signature_valid: verifyNotification(whole, context),
      request_utf8_bytes: canonicalSize(whole),
    };
  },

  "meshline-notification-tampering"({ network_context, notification, original }) {
    requireAccountSigner(original.public_key, original.relay_signature);
    return { signature_valid: verifyNotification(notification, network_context, original) };
  },

  "meshline-notification-eligibility": (input) =>
    eligibility(input.envelope_fields, input.other_requirements_met),

  "meshline-notification-response": ({ response }) => nextAction(response),

  "meshline-deduplication-key": (input) => ({
    same_key:
      deduplicationKey(input.notification, input.network_context) ===
      deduplicationKey(input.original, input.original_network_context),
  }),

  "meshline-deduplication": ({ requests = [], network_context, deduplication_available, initial_decision }) =>
    deduplicate(requests, network_context, {
      available: deduplication_available,
      decision: initial_decision,
    }),

  "meshline-gateway-url": ({ value }) => ({ format_valid: isGatewayUrl(value) }),

  "meshline-connection-target": ({ address }) => ({ allowed: isPublicTarget(address) }),

  "meshline-confirmation-request": ({ push_gateway }) => ({ request: confirmationRequest(push_gateway) }),

  "meshline-confirmation-response": ({ response }) => judgeConfirmation(response),

  "meshline-confirmation-binding": ({ confirmed_url, push_gateway }) => ({
    applies: confirmationApplies(confirmed_url, push_gateway),
  }),

  "meshline-device-status": ({ certificate, active }) => deviceStatus(certificate, active),

  "meshline-gateway-state": ({ steps }) => ({ steps: heldGateways(steps).map((gateway) => ({ gateway })) }),
};
