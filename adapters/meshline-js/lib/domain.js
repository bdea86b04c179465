// The lookup rules of IDNA2008 (RFC 5891 §5.4, RFC 5892) that WHATWG's host parser leaves out.

import { domainToUnicode } from "node:url";

const ASCII_LABEL = /^[\w-]{1,63}$/;
const VALID_BY_EXCEPTION = /[\u00df\u03c2\u06fd\u06fe\u0f0b\u3007]/u;
const CONTEXTUAL = /[\u00b7\u0375\u05f3\u05f4\u30fb\p{Join_Control}]/u;
const LETTER_DIGIT_OR_HYPHEN = /[\p{Ll}\p{Lu}\p{Lo}\p{Nd}\p{Lm}\p{Mn}\p{Mc}-]/u;

/** Exceptions, then the ignorable blocks, then the old Hangul jamo. */
const DISALLOWED = [
  [0x0640, 0x0640],
  [0x07fa, 0x07fa],
  [0x302e, 0x302f],
  [0x3031, 0x3035],
  [0x303b, 0x303b],
  [0x20d0, 0x20ff],
  [0x1d100, 0x1d1ff],
  [0x1d200, 0x1d24f],
  [0x1100, 0x11ff],
  [0xa960, 0xa97c],
  [0xd7b0, 0xd7fb],
];

/** @param {string} character */
function isAllowed(character) {
  if (VALID_BY_EXCEPTION.test(character) || CONTEXTUAL.test(character)) return true;
  const code = Number(character.codePointAt(0));
  const isListed = DISALLOWED.some(([first, last]) => first <= code && code <= last);
  return !isListed && LETTER_DIGIT_OR_HYPHEN.test(character);
}

/** @param {string} label */
function isLabel(label) {
  if (!ASCII_LABEL.test(label)) return false;
  if (!label.startsWith("xn--")) return true;
  const characters = [...domainToUnicode(label)];
  return characters.slice(2, 4).join("") !== "--" && characters.every(isAllowed);
}

/** @param {string} name In ASCII, as the host parser gives it. */
export function isDomainName(name) {
  return name.replace(/\.$/, "").split(".").every(isLabel);
}
