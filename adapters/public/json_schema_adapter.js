import { Ajv2020 } from "ajv/dist/2020.js";
import { serve } from "./loop.js";

await serve({
  validate({ schema, data }) {
    try {
      // Schemas reuse their `$id`s, so each gets its own Ajv. Strict mode refuses valid schemas by design.
      return { valid: new Ajv2020({ strict: false }).validate(schema, data) };
    } catch (error) {
      // This is Ajv's answer and not the adapter's fault. It matches no expectation, true or false.
      return { thrown: String(error) };
    }
  },
});
