import { vectorFile } from "../fixtures.js";
import { deviceCertificates } from "./certificates.js";
import { deduplication, deduplicationKeys } from "./deduplication.js";
import { gatewayConfirmation, notificationResponses } from "./http.js";
import { KEYS, notifications } from "./notifications.js";
import { deviceStatuses, gatewayState, notificationEligibility } from "./state.js";
import { certificateTampering, signatureTampering } from "./tampering.js";
import { connectionTargets } from "./targets.js";
import { gatewayUrls } from "./urls.js";

export function pushVectors() {
  return vectorFile({
    signing_algorithm: "ECDSA-P256-SHA256-RFC6979",
    keys: KEYS,
    device_certificates: deviceCertificates(),
    certificate_tampering: certificateTampering(),
    notifications: notifications(),
    deduplication_keys: deduplicationKeys(),
    signature_tampering: signatureTampering(),
    gateway_urls: gatewayUrls(),
    gateway_confirmation: gatewayConfirmation(),
    device_status: deviceStatuses(),
    gateway_state: gatewayState(),
    deduplication: deduplication(),
    notification_responses: notificationResponses(),
    connection_targets: connectionTargets(),
    notification_eligibility: notificationEligibility(),
  });
}
