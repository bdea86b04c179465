// The handshake vectors in $VECTORS, as vitest cases.

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";

/**
 * @typedef {object} Offer
 * @property {string} min_version
 * @property {string} nps_version
 * @property {string[]} supported_encodings
 * @property {string[]} supported_protocols
 * @property {number} max_frame_payload
 * @property {boolean} ext_support
 * @property {number} max_concurrent_streams
 *
 * @typedef {object} Input
 * @property {Offer & Record<"max_hello_payload" | "preamble_timeout_ms" | "hello_timeout_ms", number>} server
 * @property {Record<string, unknown> & Record<"hello_payload_length" | "preamble_elapsed_ms" | "hello_elapsed_ms", number>} transport
 * @property {Offer} hello
 */

const EXTENSION = "binary_vector.v1";

/** @param {string} version */
const rank = (version) => version.split(".").reduce((sum, part) => sum * 1000 + Number(part), 0);

/** @type {(status: string, error: string) => object} */
const refuse = (status, error) => ({ action: "error_close", emit_error: true, status, error });

/** @param {Input} input */
function handshake({ server, transport, hello }) {
  const silent = { action: "silent_close", emit_error: false };
  if (transport.preamble_elapsed_ms >= server.preamble_timeout_ms) return silent;
  if (transport.preamble_hex !== "4e50532f312e300a")
    return { ...silent, diagnostic_error: "NCP-PREAMBLE-INVALID" };
  if (
    transport.first_frame_type !== "0x06" ||
    transport.first_frame_tier !== "json" ||
    transport.first_frame_encrypted ||
    transport.first_frame_extended ||
    transport.hello_payload_length > server.max_hello_payload ||
    transport.hello_elapsed_ms >= server.hello_timeout_ms
  ) {
    return silent;
  }
  const highest = rank(hello.nps_version) < rank(server.nps_version) ? hello.nps_version : server.nps_version;
  if (rank(highest) < Math.max(rank(hello.min_version), rank(server.min_version))) {
    return refuse("NPS-PROTO-VERSION-INCOMPATIBLE", "NCP-VERSION-INCOMPATIBLE");
  }
  const encodings = hello.supported_encodings.filter((name) => server.supported_encodings.includes(name));
  const stable = encodings.find((name) => name !== EXTENSION);
  if (stable === undefined) return refuse("NPS-SERVER-ENCODING-UNSUPPORTED", "NCP-ENCODING-UNSUPPORTED");
  return {
    action: "accept",
    emit_error: false,
    session_version: highest,
    negotiated_encoding: stable,
    enabled_encodings: [stable, ...encodings.filter((name) => name === EXTENSION)],
    supported_protocols: hello.supported_protocols.filter((name) =>
      server.supported_protocols.includes(name),
    ),
    max_frame_payload: Math.min(hello.max_frame_payload, server.max_frame_payload),
    ext_support: hello.ext_support && server.ext_support,
    max_concurrent_streams: Math.min(hello.max_concurrent_streams, server.max_concurrent_streams),
  };
}

/** @type {{vectors: {id: string, input: Input, expected: object}[]}} */
const { vectors } = JSON.parse(readFileSync(process.env.VECTORS ?? "", "utf8"));

for (const { id, input, expected } of vectors) {
  test(id, () => expect(handshake(input)).toMatchObject(expected));
}
