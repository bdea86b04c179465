// A vecrun adapter: one JSON request a line in, one JSON reply a line out.
// Standard output is for replies only. Log with console.error.

import { createInterface } from "node:readline";

/**
 * An example. Yours calls the code under test, and only translates. It may be async.
 * @param {{ text: string }} input
 * @returns {{ port: number } | { rejected: true }}
 */
function parsePort({ text }) {
  return /^[0-9]+$/.test(text) && Number(text) <= 65535 ? { port: Number(text) } : { rejected: true };
}

/** @type {Record<string, (input: any) => unknown>} */
const operations = {
  "parse-port": parsePort,
};

/**
 * @param {{ operation: string, input: unknown }} request
 * @returns {Promise<object>}
 */
async function answer({ operation, input }) {
  if (!Object.hasOwn(operations, operation)) return { unsupported: `no operation ${operation}` };
  try {
    return { output: await operations[operation](input) };
  } catch (error) {
    return { error: String(error) };
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ id: request.id, ...(await answer(request)) }));
}
