// Expected values that are too long to state by intent come straight from the adapter's operations.

import { signDeterministically } from "../lib/p256.js";
import { pick } from "../lib/json.js";
import { OPERATIONS } from "../operations/index.js";
import { CONTEXT } from "./fixtures.js";
import { agreed } from "./support.js";

/**
 * The answer under our network context, unless the input names another.
 * @param {string} operation Without `meshline-`.
 * @param {object} input
 * @param {Record<string, unknown>} intended Members that the answer must have.
 */
export function answer(operation, input, intended = {}) {
  const output = OPERATIONS[`meshline-${operation}`](
    { network_context: CONTEXT, ...input },
    signDeterministically,
  );
  const label = `${operation} of ${JSON.stringify(input).slice(0, 400)}`;
  agreed(label, intended, pick(output, Object.keys(intended)));
  return output;
}

/**
 * A file of plain inputs and outputs for one operation, for the cases that Meshline's own layout
 * has no way to write. The intended members are the whole expectation.
 * @param {string} operation Without `meshline-`.
 * @param {string} description
 * @param {Record<string, [input: object, intended: Record<string, unknown>]>} cases
 */
export function operationFile(operation, description, cases) {
  const vectors = Object.entries(cases).map(([id, [input, expected]]) => {
    answer(operation, input, expected);
    return { id, input: { network_context: CONTEXT, ...input }, expected };
  });
  return { name: `meshline-${operation}`, description, vectors };
}
