import { statSync } from "node:fs";
import { delimiter, extname } from "node:path";
import { getOwnProperty } from "../../formats/json-value.ts";
import { declaredValues } from "../../launch/credentials.ts";
import { resolveValue } from "../../local/servers/references.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import { absolutePath } from "../../local/state/home.ts";

/** These say where a program is, or where it keeps its own files, and not what it may work on. */
const RUNTIME_VARIABLES = /^(PATH|HOME|TMP|TEMP|TMPDIR|PYTHONPATH|NODE_PATH|VIRTUAL_ENV|XDG_\w+|\w+_HOME)$/i;
const RUNTIME_FLAGS = /^--(directory|project|prefix)$/;
/** The flag before a command line, as in `sh -c` and `cmd /c`. */
const SHELL_FLAG = /^(-[a-z]*c|\/c|-command)$/i;
const STARTS_AS_PATH = /^(~|\.\.?|\$\{?\w+\}?|%\w+%|[a-z]:)?[\\/]../i;

const shellWords = (line: string): string[] =>
  (line.match(/(?:"[^"]*"|'[^']*'|[^\s;&|])+/g) ?? []).map((word) => word.replace(/["']/g, ""));

function kindOf(word: string, cwd: string | undefined): "folder" | "file" | undefined {
  try {
    return statSync(absolutePath(word, cwd)).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

/** A folder may be made later, be inside a container, or be named with a variable that a shell fills in. */
function isFolder(word: string, cwd: string | undefined): boolean {
  const kind = word === "" ? "file" : kindOf(word, cwd);
  return kind ? kind === "folder" : STARTS_AS_PATH.test(word) && extname(word) === "";
}

/**
 * Whether the user has given the server a folder, in a value or an argument. Such a server is not told of a client's roots,
 * because it may take them in place of that folder.
 */
export function isGivenFolder({
  manifest,
  transport,
  values,
  args = [],
  project,
  agreement,
}: InstalledServer): boolean {
  const block: { command?: string; args?: string[]; env?: Record<string, string>; cwd?: string | null } =
    manifest[transport] ?? {};
  if (!block.command) return false;
  const resolved = (text: string) => resolveValue(text, project) ?? text;
  const cwd = absolutePath(resolved((project ? agreement?.definition.cwd : block.cwd) ?? "."), project);
  // A folder may be made only after the hub has started.
  const isPathValue = (manifest.credentials ?? []).some(({ kind, env_var }) => {
    const value = getOwnProperty(declaredValues(manifest, values), env_var);
    return kind === "path" && value && kindOf(value, cwd) !== "file";
  });
  const hasRuntimeFlags = /(^|[\\/])(uv|npm|poetry)(\.\w+)?$/.test(block.command);
  const words = [...(block.args ?? []), ...args].flatMap((word, position, all) => {
    const flag = all[position - 1] ?? "";
    if (SHELL_FLAG.test(flag)) return [word, ...shellWords(word)];
    return hasRuntimeFlags && RUNTIME_FLAGS.test(flag) ? [] : word;
  });
  const variables = Object.entries({ ...block.env, ...values }).filter(([name]) => !RUNTIME_VARIABLES.test(name));
  return (
    isPathValue ||
    [...words, ...variables.map(([, value]) => value ?? "")]
      .map(resolved)
      .filter((text) => !text.includes("://"))
      .flatMap((text) => [text, ...text.split(/[=,]/).flatMap((part) => part.split(delimiter))])
      .some((word) => isFolder(word, cwd))
  );
}
