import { schnorr } from "@noble/curves/secp256k1";
import { serve } from "./loop.js";

/** @param {Uint8Array} bytes */
const hex = (bytes) => Buffer.from(bytes).toString("hex");

await serve({
  "schnorr-verify": ({ public_key, message, signature }) => ({
    valid: schnorr.verify(signature, message, public_key),
  }),
  "schnorr-sign": ({ secret_key, aux_rand, message }) => ({
    public_key: hex(schnorr.getPublicKey(secret_key)),
    signature: hex(schnorr.sign(message, secret_key, aux_rand)),
  }),
});
