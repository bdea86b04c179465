// Writes vectors/meshline/. With --check it writes nothing, and fails if a file there is out of date.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { commonVectors } from "./generate/common/index.js";
import {
  boxFormatVectors,
  decryptionVectors,
  envelopeSignatureVectors,
  openingVectors,
} from "./generate/encryption/boxes.js";
import { encryptionVectors } from "./generate/encryption/index.js";
import { identityVectors } from "./generate/identity/index.js";
import { requestVectors } from "./generate/identity/sessions.js";
import { certificateVectors } from "./generate/push/certificates.js";
import { pushVectors } from "./generate/push/index.js";
import { notificationVectors } from "./generate/push/notifications.js";
import { serialise } from "./generate/support.js";

const FILES = {
  "push.json": pushVectors,
  "common.json": commonVectors,
  "identity-auth.json": identityVectors,
  "message-encryption.json": encryptionVectors,
  "operations/account-auth.json": () => requestVectors("account"),
  "operations/device-auth.json": () => requestVectors("device"),
  "operations/device-certificate.json": certificateVectors,
  "operations/envelope-signature.json": envelopeSignatureVectors,
  "operations/key-box-format.json": boxFormatVectors,
  "operations/key-box-opening.json": openingVectors,
  "operations/notification.json": notificationVectors,
  "operations/payload-decryption.json": decryptionVectors,
};

const { values: options } = parseArgs({ options: { check: { type: "boolean" } } });
for (const [name, build] of Object.entries(FILES)) {
  const file = new URL(`../../vectors/meshline/${name}`, import.meta.url);
  const text = serialise(build());
  if (!options.check) {
    writeFileSync(file, text);
  } else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
    console.error(`vectors/meshline/${name} is out of date: run node adapters/meshline-js/generate.js`);
    process.exitCode = 1;
  }
}
