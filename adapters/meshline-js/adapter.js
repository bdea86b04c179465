// Answers vecrun's requests, one JSON line each way. With --random-nonces, ECDSA uses Node's random
// nonces in place of RFC 6979.

import { createInterface } from "node:readline";
import { parseArgs } from "node:util";
import { parseUnrounded } from "./lib/json.js";
import { signDeterministically, signRandomly } from "./lib/p256.js";
import { OPERATIONS } from "./operations/index.js";

const { values: options } = parseArgs({ options: { "random-nonces": { type: "boolean" } } });
const sign = options["random-nonces"] ? signRandomly : signDeterministically;

/**
 * @param {string} operation
 * @param {unknown} input
 */
function answer(operation, input) {
  if (!Object.hasOwn(OPERATIONS, operation)) return { unsupported: "not a Meshline operation" };
  try {
    return { output: OPERATIONS[operation](input, sign) };
  } catch (error) {
    return { error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, operation, input } = parseUnrounded(line);
  console.log(JSON.stringify({ id, ...answer(operation, input) }));
}
