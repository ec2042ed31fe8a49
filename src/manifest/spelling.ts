import type { Finding } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import { pathText, valueAt } from "../formats/json-value.ts";
import { toKebabCase } from "./names.ts";

function toSemver(text: string): string | undefined {
  const [, major, minor = "0", patch = "0", rest = ""] =
    /^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?([-+][\w.+-]+)?$/i.exec(text) ?? [];
  return major && [major, minor, patch].map(Number).join(".") + rest;
}

/** The right spelling of a field that the schema refuses for its form alone. */
const RESPELLINGS: [field: RegExp, respell: (text: string) => string | undefined][] = [
  [/^(version|hive\.m(in|ax)_version)$/, toSemver],
  [
    /^(name|deprecated_by|(tags|categories|hive\.profiles)\[\d+\])$/,
    (text) => (/^[\w .-]+$/.test(text) ? toKebabCase(text) : undefined),
  ],
  [/\.github$/, (text) => /^(?:@|https:\/\/github\.com\/)?([\w-]+)\/?$/.exec(text)?.[1]],
  [
    /^repository$|url$/,
    (text) => text.replace(/^git\+(?=https:)/, "").replace(/^(?=(www\.|github\.com\/)\S+$)/, "https://"),
  ],
];

/** Offers the right spelling in a schema finding, where there is only one. */
export function withRespelling(finding: Finding, manifest: unknown): Finding {
  const { code, at = [], autofix } = finding;
  const value = valueAt(manifest, at);
  if (code !== "SCHEMA_INVALID_VALUE" || autofix || typeof value !== "string") return finding;
  const respelt = RESPELLINGS.find(([field]) => field.test(pathText(at)))?.[1](value.trim());
  return respelt && respelt !== value
    ? { ...finding, fix: `Write ${quoted(respelt)}.`, autofix: { set: respelt } }
    : finding;
}
