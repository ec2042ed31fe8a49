import { type Finding, isError } from "../findings/finding.ts";
import { redactValues } from "../findings/tokens.ts";
import { validate as validateManifest } from "../formats/generated/manifest.ts";
import { type JsonDocument, locate, parseJsonDocument } from "../formats/json-document.ts";
import { isObject, pathText } from "../formats/json-value.ts";
import { LIMITS, tooLarge } from "../formats/limits.ts";
import { schemaFindings, type Validator } from "../formats/schema-findings.ts";
import type { Manifest } from "../formats/types.ts";
import { RULES } from "./rules/all.ts";
import type { RuleContext } from "./rules/rule.ts";
import { writtenSecrets } from "./rules/secrets.ts";
import { withRespelling } from "./spelling.ts";

export interface ManifestCheck {
  /** Set when the file fits the schema, whatever the rules say. */
  manifest?: Manifest;
  findings: Finding[];
}

/** Checks a manifest that is not in a file, such as one pasted into a page. */
export function checkManifestText(text: string, file: string, context: RuleContext): ManifestCheck {
  const bytes = new TextEncoder().encode(text).length;
  if (bytes <= LIMITS.manifestBytes)
    return checkManifest(parseJsonDocument(text.replace(/^\ufeff/, ""), file), context);
  return { findings: [{ ...tooLarge("The manifest", bytes, LIMITS.manifestBytes), file }] };
}

/** Reports all of the findings, not only the first. With no context, only the schema is checked. */
export function checkManifest(document: JsonDocument, context?: RuleContext): ManifestCheck {
  const { value } = document;
  if (value === undefined) return { findings: document.findings };
  const schemaErrors = schemaFindings(validateManifest, value).map((finding) => withRespelling(finding, value));
  const ruleFindings =
    context && isObject(value) ? applyRules(schemaErrors.length ? withUnreadableFields(value) : value, context) : [];
  // A value of the wrong form is one mistake, though a rule may refuse it too.
  const malformed = new Set(schemaErrors.map(({ at = [] }) => pathText(at)));
  const isDuplicate = ({ code, at = [] }: Finding) => code !== "MANIFEST_SECRET" && malformed.has(pathText(at));
  const findings = placeInManifest(
    schemaErrors.concat(ruleFindings.filter((one) => !isDuplicate(one))),
    document,
    document.findings,
  );
  return schemaErrors.length + document.findings.length === 0
    ? { manifest: value as Manifest, findings }
    : { findings };
}

/** Gives findings their lines in a manifest, sorts them by line, and hides any secret that they would show. */
export function placeInManifest(findings: Finding[], document: JsonDocument, placed: Finding[] = []): Finding[] {
  if (findings.length + placed.length === 0) return [];
  const secrets = writtenSecrets(document.value).map(({ value }) => value);
  const hide = (text: string) => redactValues(text, secrets);
  const all = [...placed, ...locate(findings, { file: document.file, text: hide(document.text) })];
  all.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  if (secrets.length === 0) return all;
  return all.map(({ autofix, excerpt, ...finding }) => ({
    ...finding,
    what: hide(finding.what),
    fix: hide(finding.fix),
    ...(excerpt && { excerpt: { ...excerpt, text: hide(excerpt.text) } }),
    ...(autofix && hide(JSON.stringify(autofix)) === JSON.stringify(autofix) && { autofix }),
  }));
}

const UNREADABLE = Symbol("a field that has the wrong shape");
const SHAPE_KEYWORDS = ["type", "required", "enum", "maxItems", "maxProperties"];

/** A manifest in which reading a misshapen or oversized field stops that rule, so that the other rules still run. */
function withUnreadableFields(value: Record<string, unknown>): Record<string, unknown> {
  const copy = { ...value };
  for (const { keyword, instancePath, params } of (validateManifest as Validator).errors ?? []) {
    if (!SHAPE_KEYWORDS.includes(keyword)) continue;
    const get = () => {
      throw UNREADABLE;
    };
    Object.defineProperty(copy, instancePath.split("/")[1] ?? params.missingProperty, { get, configurable: true });
  }
  return copy;
}

function applyRules(manifest: object, context: RuleContext): Finding[] {
  const findings: Finding[] = [];
  for (const rule of RULES) {
    try {
      const found = rule(manifest as Manifest, context);
      if (found.length > 0) findings.push(...found.map(asRule));
    } catch (cause) {
      if (cause !== UNREADABLE) throw cause;
    }
  }
  return findings;
}

/** An editor that knows only the schema shows no fault here, so the finding says where it comes from. */
export const asRule = (finding: Finding): Finding =>
  isError(finding)
    ? { ...finding, why: `${finding.why} This is a registry rule, beyond what the schema checks.` }
    : finding;
