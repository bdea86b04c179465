import { bindText, bound, isContext } from "../lib/binding.js";
import { dispatch } from "../lib/content.js";
import { sharedSecret } from "../lib/curve25519.js";
import { base64url, decode, decodeVarint, digestText, sha256 } from "../lib/encoding.js";
import { isPayload } from "../lib/encryption.js";
import { canonicalJson, isObject, parseStrict, unlessRefused } from "../lib/json.js";

/** @import { Operations } from "./index.js" */

/** @param {Buffer} bytes */
function shown(bytes) {
  return {
    canonical_json: bytes.toString(),
    utf8_hex: bytes.toString("hex"),
    sha256_hex: sha256(bytes).toString("hex"),
  };
}

/** @type {Operations} */
export const COMMON = {
  "meshline-canonical-json"({ network_context, operation, input_json }) {
    const isBound = operation === "network_bound_json";
    const bytes = unlessRefused(() => {
      const value = parseStrict(input_json);
      if (!isBound) return Buffer.from(canonicalJson(value));
      return isObject(value) ? bound(value, network_context) : undefined;
    });
    const result = bytes && {
      ...shown(bytes),
      utf8_base64: bytes.toString("base64"),
      sha256_base64url: base64url(sha256(bytes)),
      network_bound_json_hash: isBound ? digestText(bytes) : undefined,
    };
    return { input_utf8_hex: Buffer.from(input_json).toString("hex"), result: result ?? "reject" };
  },

  "meshline-content-type"({ supported_content_types, input_json }) {
    const { name, members } = dispatch(input_json, supported_content_types);
    return { result: name, preserved_fields: Object.keys(members).length > 0 ? members : undefined };
  },

  "meshline-base64url"({ input, prefix, decoded_length }) {
    const bytes = unlessRefused(() => decode(input, decoded_length, prefix));
    return { accepted: bytes !== undefined, decoded_hex: bytes?.toString("hex") };
  },

  "meshline-length-prefix"({ input_hex }) {
    const value = unlessRefused(() => decodeVarint(Buffer.from(input_hex, "hex")));
    return { accepted: value !== undefined, decoded_value_decimal: value?.toString() };
  },

  "meshline-length-limit": ({ input_hex, max_payload_bytes }) => ({
    within_limit: decodeVarint(Buffer.from(input_hex, "hex")) <= BigInt(max_payload_bytes),
  }),

  "meshline-network-context": ({ input }) => ({ accepted: isContext(input) }),

  "meshline-network-binding"({ network_context, operation, input_json, nested_protocol_object_paths }) {
    const outcome = bindText(input_json, network_context, operation, nested_protocol_object_paths);
    return typeof outcome === "string" ? { result: outcome } : { result: "accepted", ...shown(outcome) };
  },

  "meshline-x25519"({ private_key, peer_public_key }) {
    const secret = unlessRefused(() => sharedSecret(private_key, peer_public_key));
    return { raw_shared_secret: base64url(secret ?? Buffer.alloc(32)), accepted: secret !== undefined };
  },

  "meshline-payload-format": ({ payload }) => ({ valid: isPayload(payload) }),
};
