// The loop that the JavaScript adapters here share: one JSON request a line in, one reply a line out.

import { createInterface } from "node:readline";

/** @param {Record<string, (input: any) => unknown>} operations */
export async function serve(operations) {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, operation, input } = JSON.parse(line);
    let reply;
    try {
      reply = Object.hasOwn(operations, operation)
        ? { output: operations[operation](input) }
        : { unsupported: "the library has no such function" };
    } catch (error) {
      reply = { error: String(error) };
    }
    console.log(JSON.stringify({ id, ...reply }));
  }
}
