import parseExpression from "spdx-expression-parse";
import retiredIds from "spdx-license-ids/deprecated.json";
import currentIds from "spdx-license-ids/index.json";
import { didYouMean } from "../../findings/did-you-mean.ts";
import { error, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Rule } from "./rule.ts";

function isExpression(text: string): boolean {
  try {
    return currentIds.includes(text) || Boolean(parseExpression(text));
  } catch {
    return false;
  }
}

/** The same for `Apache License, Version 2.0`, `apache2` and `Apache-2.0`. */
const looseId = (text: string): string =>
  text.toLowerCase().replace(/\b(the|licen[cs]e|version)\b|v(?=\d)|\.0\b|[\s,_-]/g, "");

/** The expression with each licence in its right spelling, when that makes it valid. */
export function respellLicense(text: string): string | undefined {
  // Reversed, so that a current id wins over a retired one.
  const ids = new Map([...currentIds, ...retiredIds, "NOASSERTION"].reverse().map((id) => [looseId(id), id]));
  const respelt = text
    .trim()
    .split(/((?<!\s)\s+(?:or|and|with)\s+|[()])/i)
    .map((part, index) => (index % 2 ? part.toUpperCase() : (ids.get(looseId(part)) ?? part)))
    .join("");
  return respelt === "NOASSERTION" || isExpression(respelt) ? respelt : undefined;
}

function adviceFor(license: string): string {
  // npm's word for "all rights reserved" is one letter from the id that gives them all away.
  if (/^(unlicensed|proprietary)$/i.test(license)) return 'Write "LicenseRef-Proprietary".';
  return didYouMean(license, currentIds) ?? 'Use an id from spdx.org/licenses, "LicenseRef-<name>" or "NOASSERTION".';
}

/** The schema refuses a longer one, and the SPDX parser is slow on it. */
const MAX_LENGTH = 200;

export const licenseIsSpdx: Rule = ({ license }) => {
  if (license.length > MAX_LENGTH) return [];
  if (license === "NOASSERTION") {
    return [
      warning("MANIFEST_LICENSE_UNKNOWN", {
        at: ["license"],
        what: "The licence is not stated",
        why: "Users cannot tell whether they may use the server.",
        fix: 'Write its SPDX id, such as "MIT".',
      }),
    ];
  }
  if (isExpression(license)) return [];
  const respelt = respellLicense(license);
  return [
    error("MANIFEST_LICENSE_INVALID", {
      at: ["license"],
      what: `${quoted(license)} is not an SPDX licence expression`,
      why: "Programs compare licences by their SPDX ids.",
      fix: respelt ? `Write "${respelt}".` : adviceFor(license),
      ...(respelt && { autofix: { set: respelt } }),
    }),
  ];
};
