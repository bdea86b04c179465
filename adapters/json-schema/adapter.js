// Answers `validate` with Ajv, for JSON Schema 2020-12.

import { createInterface } from "node:readline";
import { Ajv2020 } from "ajv/dist/2020.js";

/**
 * @param {{ schema: object | boolean, data: unknown }} input
 * @returns {{ valid: boolean } | { thrown: string }}
 */
function validate({ schema, data }) {
  // Schemas reuse their `$id`s, so each gets its own Ajv. Strict mode refuses valid schemas by design.
  const ajv = new Ajv2020({ strict: false });
  try {
    return { valid: ajv.validate(schema, data) };
  } catch (error) {
    // This is Ajv's answer and not the adapter's fault. It matches no expectation, true or false.
    return { thrown: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const { id, input } = JSON.parse(line);
  console.log(JSON.stringify({ id, output: validate(input) }));
}
