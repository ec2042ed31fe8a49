import type { ScalarTagDefinition, Schema } from "js-yaml";
import { error, type Finding, FindingError, messageOf } from "../findings/finding.ts";
import { placesIn } from "../findings/place.ts";
import { quoted, withCommas } from "../findings/text.ts";
import { isLongInteger, longInteger } from "../formats/exact-numbers.ts";
import { isObject } from "../formats/json-value.ts";
import { LIMITS } from "../formats/limits.ts";
import { frontMatterLibraries, type Span, yamlSpans } from "./yaml.ts";

/** Counted with every alias written out, which a few lines can make billions of. */
const MAX_EXPANDED_SIZE = 1_000_000;

export interface FrontMatter {
  data: Record<string, unknown>;
  body: string;
  /** Gives findings about `data` their file, line and column. */
  locate(findings: Finding[]): Finding[];
  /** Places a finding at a part of the body. */
  inBody(finding: Finding, offset: number): Finding;
}

/** YAML 1.2, in which a date or `no` is text, with `<<` to merge. */
let schema: Schema | undefined;

/** A default past 2^53, such as a database's id, must reach the script as it is written. */
function exactIntegerTag(): ScalarTagDefinition {
  const { intCoreTag } = frontMatterLibraries().yaml;
  return {
    ...intCoreTag,
    resolve(source, ...rest) {
      const value = intCoreTag.resolve(source, ...rest);
      if (typeof value !== "number" || Number.isSafeInteger(value)) return value;
      return longInteger(`${value < 0 ? "-" : ""}${BigInt(source.replace(/^[-+]/, ""))}`);
    },
  };
}

function staysSmall(root: unknown): boolean {
  let size = 0;
  const fits = (value: unknown, depth: number): boolean => {
    size += typeof value === "string" ? value.length + 1 : 10;
    if (size > MAX_EXPANDED_SIZE || depth > LIMITS.nesting) return false;
    if (typeof value !== "object" || value === null) return true;
    return Object.entries(value).every(([key, child]) => fits(key, depth) && fits(child, depth + 1));
  };
  return fits(root, 0);
}

/** Splits a SKILL.md, and reads its front matter as YAML and as nothing else. Throws a `FindingError`. */
export function readFrontMatter(saved: string, file: string): FrontMatter {
  const { matter, yaml } = frontMatterLibraries();
  const text = saved.replace(/\r\n?/g, "\n");
  const placed = (finding: Finding, span?: Span) => ({
    ...finding,
    file,
    ...placesIn(text)(span?.offset ?? 0, span?.length),
  });
  const refusal = (what: string, fix: string, offset: number) => {
    const why = 'A SKILL.md starts with YAML between two lines of "---".';
    return new FindingError(placed(error("SKILL_FRONT_MATTER", { what, why, fix }), { offset, length: 1 }));
  };

  const [opening, blank = "", language] = /^(\s*)---(?!-)(.*)(?=\n)/.exec(text) ?? [];
  if (!opening)
    throw refusal("The file has no front matter", 'Start with "---", "name:", "description:" and "---".', 0);
  // gray-matter would run front matter that is marked `js`, so it never sees the mark.
  if (!/^(ya?ml)?$/i.test(language?.trim() ?? ""))
    throw refusal(`The front matter is marked ${quoted(language)}`, 'Write "---" alone, then YAML.', blank.length + 3);
  const start = opening.length;
  if (!text.includes("\n---", start))
    throw refusal("The front matter never ends", 'Add a line of "---" after its last key.', blank.length);

  function parse(source: string): object {
    try {
      schema ??= yaml.CORE_SCHEMA.withTags(yaml.mergeTag, exactIntegerTag());
      return yaml.load(source, { schema }) as object;
    } catch (cause) {
      const { reason = messageOf(cause), mark } = cause as InstanceType<typeof yaml.YAMLException>;
      const fix = 'Indent with spaces, write each key once, and put quotes around a text that holds ": ".';
      throw refusal(`The front matter is not valid YAML (${reason})`, fix, start + (mark?.position ?? 0));
    }
  }
  const { data, matter: source, content } = matter(`---${text.slice(start)}`, { engines: { yaml: parse } });
  if (!isObject(data))
    throw refusal("The front matter is not a set of keys", 'Write lines of "key: value".', start + 1);
  if (!staysSmall(data)) {
    const what = `With its aliases written out, the front matter is past the limit of ${withCommas(MAX_EXPANDED_SIZE)} characters or ${LIMITS.nesting} levels`;
    throw refusal(what, "Remove the aliases, or move the data to a file in assets/.", start + 1);
  }

  let spans: ReturnType<typeof yamlSpans> | undefined;
  const spanOf = ({ at = [], at_key }: Pick<Finding, "at" | "at_key">): Span | undefined => {
    spans ??= yamlSpans(source);
    const span = spans(at, at_key);
    return span && { ...span, offset: start + span.offset };
  };
  // YAML reads `1.10` as the number 1.1.
  const version = (typeof data.version === "number" || isLongInteger(data.version)) && spanOf({ at: ["version"] });
  if (version) data.version = text.slice(version.offset, version.offset + version.length);

  return {
    data,
    body: content,
    locate: (findings) => findings.map((finding) => placed(finding, spanOf(finding))),
    inBody: (finding, offset) => placed(finding, { offset: text.length - content.length + offset, length: 1 }),
  };
}
