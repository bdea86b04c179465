// vecrun's Meshline operations, as docs/protocols/operations/ describes them. They only translate between
// its inputs and outputs and the library's.

import { COMMON } from "./common.js";
import { ENCRYPTION } from "./encryption.js";
import { IDENTITY } from "./identity.js";
import { PUSH } from "./push.js";

/** @import { Signer } from "../lib/p256.js" */
/**
 * A member of the output that is `undefined` is absent from the reply.
 * @typedef {Record<string, (input: any, sign: Signer) => Record<string, any>>} Operations
 */

/** @type {Operations} */
export const OPERATIONS = { ...PUSH, ...COMMON, ...IDENTITY, ...ENCRYPTION };
