import { unlessRefused } from "./json.js";

/**
 * The names of the rules that do not hold. A rule whose input the protocol refuses does not hold.
 * @param {Record<string, () => boolean>} rules
 */
export function brokenRules(rules) {
  return Object.keys(rules).filter((name) => !unlessRefused(rules[name]));
}
