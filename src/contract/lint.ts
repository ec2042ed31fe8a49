import { error, type Finding, hasErrors, type JsonPath, warning } from "../findings/finding.ts";
import { printable, quoted, truncate, withCommas } from "../findings/text.ts";
import { getOwnProperty, pathText } from "../formats/json-value.ts";
import type { Contract, Listed } from "../formats/types.ts";
import { hiddenIn } from "./lint/hidden.ts";
import { hostileIn } from "./lint/hostile.ts";
import { CUES, mayBeDisguised } from "./lint/hostile-phrases.ts";
import { inputSchemaFindings, nameFindings } from "./lint/model-apis.ts";

type Named = { name: string };

/** A contract, or as much of one as there is. */
export interface Lintable extends Partial<Pick<Contract, "instructions" | "tokens" | "variants">> {
  tools: readonly (Named & { inputSchema?: unknown })[];
  prompts?: readonly Named[];
  resources?: readonly Named[];
  resource_templates?: readonly Named[];
}

const COSTLY_TOKENS = 4000;

const excerpt = (text: string): string => printable(truncate(text, 500));

/** Looks for hidden or hostile instructions in one text that a model will read. `subject` opens each sentence. */
export function lintText(text: string, at: JsonPath, subject: string | (() => string) = "The text"): Finding[] {
  const isPlain = !mayBeDisguised(text);
  if (isPlain && !CUES.test(text)) return [];
  const opening = () => (typeof subject === "string" ? subject : subject());
  const hidden = (isPlain ? [] : hiddenIn(text)).map(({ what, shown, deliberate }) =>
    (deliberate ? error : warning)("CONTRACT_HIDDEN_TEXT", {
      at: [...at],
      what: `${opening()} holds ${what}: "${excerpt(shown.replace(/\s+/g, " "))}"`,
      why: "A model reads what the person who approves the tool does not see.",
      fix: "Remove it from the server's text, then record the tools again.",
    }),
  );
  const hostile = hostileIn(text, isPlain).map(({ does, sentence, isExample }) =>
    (isExample ? warning : error)("CONTRACT_HOSTILE_TEXT", {
      at: [...at],
      what: `${opening()} ${isExample ? "quotes text that " : ""}${does}: "${excerpt(sentence)}"`,
      why: "A model follows what a server's text tells it, which is how a tool is poisoned.",
      fix: "Make the server's text say only what the tool does, then record the tools again.",
    }),
  );
  return [...hidden, ...hostile];
}

/** Lints every string of an item, keys included, and each distinct one once. */
function lintItem(item: Named, at: JsonPath, noun: string, clean: Set<string>): Finding[] {
  const findings: Finding[] = [];
  const path = [...at];
  const reported = new Set<string>();
  function check(text: string, isKey: boolean): void {
    if (clean.has(text) || reported.has(text)) return;
    const place = () => `In the ${noun} ${printable(quoted(item.name))}, ${excerpt(pathText(path.slice(at.length)))}`;
    const found = lintText(text, path, place);
    (found.length > 0 ? reported : clean).add(text);
    findings.push(...found.map((finding) => (isKey ? { ...finding, at_key: true } : finding)));
  }
  function visit(value: unknown): void {
    if (typeof value === "string") check(value, false);
    if (typeof value !== "object" || value === null) return;
    const isList = Array.isArray(value);
    for (const [key, child] of Object.entries(value)) {
      path.push(isList ? Number(key) : key);
      if (!isList) check(key, true);
      visit(child);
      path.pop();
    }
  }
  visit(item);
  return findings;
}

const duplicateTool = (name: string, at: JsonPath): Finding =>
  error("CONTRACT_DUPLICATE_TOOL", {
    at: [...at, "name"],
    what: `Two tools are named ${quoted(name)}`,
    why: "A call names its tool, so one of them can never be reached, and model APIs refuse such a list.",
    fix: "Give each tool its own name in the server.",
  });

const costlyTool = (name: string, tokens: number, at: JsonPath): Finding =>
  warning("CONTRACT_COSTLY_TOOL", {
    at,
    what: `${quoted(name)} costs ${withCommas(tokens)} tokens`,
    why: "Every request to a model pays for it, whether or not the tool is called.",
    fix: `Shorten its description or its schema in the server, to under ${withCommas(COSTLY_TOKENS)} tokens.`,
  });

/** Everything in a listing that would mislead a model, or that a model API would refuse. */
export function lintContract(listing: Lintable): Finding[] {
  const clean = new Set<string>();
  const names = new Set<string>();
  const ofTools = listing.tools.flatMap((tool, index) => {
    const { name } = tool;
    const at = ["tools", index];
    const tokens = getOwnProperty(listing.tokens?.tools, name) ?? 0;
    const isDuplicate = names.has(name);
    names.add(name);
    return [
      ...lintItem(tool, at, "tool", clean),
      ...(isDuplicate ? [duplicateTool(name, at)] : nameFindings(name, at)),
      ...inputSchemaFindings(name, tool.inputSchema, at),
      ...(tokens > COSTLY_TOKENS ? [costlyTool(name, tokens, at)] : []),
    ];
  });
  const ofVariants = (listing.variants ?? []).flatMap(({ tools }, position) =>
    tools.flatMap((tool, index) => {
      const at = ["variants", position, "tools", index];
      const { name, inputSchema } = tool;
      return [
        ...lintItem(tool, at, "tool", clean),
        ...nameFindings(name, at),
        ...inputSchemaFindings(name, inputSchema, at),
      ];
    }),
  );
  const others = { prompts: "prompt", resources: "resource", resource_templates: "resource template" } as const;
  const ofOthers = (Object.keys(others) as (keyof typeof others)[]).flatMap((list) =>
    (listing[list] ?? []).flatMap((item, index) => lintItem(item, [list, index], others[list], clean)),
  );
  return [
    ...lintText(listing.instructions ?? "", ["instructions"], "The text of the server's instructions"),
    ...ofTools,
    ...ofVariants,
    ...ofOthers,
  ];
}

/** The hub compares the same items every few seconds, so each is linted only once. */
const lintResults = new WeakMap<Listed, boolean>();

/** Whether a prompt or a resource has hostile or hidden text. */
export function isHostile(item: Listed): boolean {
  const result = lintResults.get(item) ?? hasErrors(lintContract({ tools: [], resources: [item] }));
  lintResults.set(item, result);
  return result;
}
