// @ts-expect-error: the package declares no types.
import mustache from "wontache";
import { serve } from "./loop.js";

await serve({ render: ({ template, data, partials = {} }) => mustache(template)(data, { partials }) });
