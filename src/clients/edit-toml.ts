import { stringify } from "smol-toml";
import { canonicalJson } from "../contract/canonical.ts";
import { isObject } from "../formats/json-value.ts";
import { lineEndOf, parseToml } from "./config-text.ts";

/** A table's header, or a key with its value, with the comments and empty lines above it. */
interface Statement {
  above: string;
  text: string;
  isHeader: boolean;
  /** The whole path of the table or the key. */
  path: string[];
  value: unknown;
}

const KEY = /^(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^="'])+/;

function onlyPath(table: unknown): string[] {
  const [first] = isObject(table) ? Object.entries(table) : [];
  return first ? [first[0], ...onlyPath(first[1])] : [];
}

function parsed(text: string): object | undefined {
  try {
    return parseToml(text);
  } catch {
    return undefined;
  }
}

/** The parser keeps no positions, so a statement is taken to be the fewest lines that it accepts. */
function statementsOf(source: string): { statements: Statement[]; rest: string } {
  const statements: Statement[] = [];
  let table: string[] = [];
  let above = "";
  let text = "";
  for (const line of source.split(/(?<=\n)/)) {
    if (!text && /^\s*(#|$)/.test(line)) {
      above += line;
      continue;
    }
    text += line;
    const value = parsed(text);
    if (!value) continue;
    const isHeader = text.trimStart().startsWith("[");
    if (isHeader) table = onlyPath(value);
    const path = isHeader ? table : [...table, ...onlyPath(parseToml(`[${KEY.exec(text)?.[0]}]`))];
    statements.push({ above, text, isHeader, path, value });
    above = text = "";
  }
  return { statements, rest: above + text };
}

const joined = (statements: Statement[]): string => statements.map(({ above, text }) => above + text).join("");

/** Sets or removes one table in a table. Its lines that stay the same keep their spelling and their comments. */
export function setTomlTable(source: string, [root, name]: [string, string], table: object | undefined): string {
  const lineEnd = lineEndOf(source);
  const isOpenEnded = source !== "" && !source.endsWith("\n");
  const { statements, rest } = statementsOf(isOpenEnded ? source + lineEnd : source);
  const isOurs = ({ path }: Statement) => path[0] === root && path[1] === name;
  const old = statements.filter(isOurs);

  const fresh = table
    ? statementsOf(`${stringify({ [root]: { [name]: table } }).trimEnd()}\n`.replaceAll("\n", lineEnd))
    : undefined;
  const lines = (fresh?.statements ?? []).filter(isOurs).map((statement, index) => {
    const earlier = old.find(
      ({ path, isHeader }) => isHeader === statement.isHeader && String(path) === String(statement.path),
    );
    if (!earlier) return index === 0 ? { ...statement, above: source ? lineEnd : "" } : statement;
    return canonicalJson(earlier.value) === canonicalJson(statement.value)
      ? earlier
      : { ...statement, above: earlier.above };
  });

  const place = statements.findIndex((statement) => isOurs(statement) && statement.isHeader);
  const others = (from: number, to?: number) =>
    joined(statements.slice(from, to).filter((statement) => !isOurs(statement)));
  // Comments above the table may be about what stands before it.
  const comments = table ? "" : (old[0]?.above.replace(/(?<=^|\n)\r?\n$/, "") ?? "");
  const edited =
    place < 0
      ? others(0) + comments + rest + joined(lines)
      : others(0, place) + comments + joined(lines) + others(place) + rest;
  return isOpenEnded ? edited.replace(/\r?\n$/, "") : edited;
}
