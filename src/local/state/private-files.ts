import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { error, FindingError, type JsonPath } from "../../findings/finding.ts";
import { escapeNonAscii } from "../../findings/text.ts";
import { readJsonDocument, shownPath, writeTextFile } from "../../formats/files.node.ts";
import { isObject, toJsonText } from "../../formats/json-value.ts";
import { LIMITS } from "../../formats/limits.ts";

const FORMAT_VERSION = 1;

export const makePrivateFolder = (folder: string): void => void mkdirSync(folder, { recursive: true, mode: 0o700 });

export function writePrivateFile(path: string, text: string | Uint8Array): void {
  makePrivateFolder(dirname(path));
  writeTextFile(path, text, { mode: 0o600 });
}

export const writePrivateJson = (path: string, value: unknown): void => writePrivateFile(path, toJsonText(value));

/** It quotes nothing of the file, which may hold secrets. */
export function damaged(path: string, what: string, place: { line?: number; column?: number; at?: JsonPath } = {}) {
  return new FindingError(
    error("STATE_DAMAGED", {
      file: shownPath(path),
      ...place,
      what,
      why: "The file is left as it is, so that nothing in it is lost.",
      fix: "Correct it in an editor, or move it aside to start again.",
    }),
  );
}

/** A JSON object, or undefined when there is no such file. */
export function readStateFile(path: string): Record<string, unknown> | undefined {
  if (!existsSync(path)) return undefined;
  const { value, findings } = readJsonDocument(path, LIMITS.indexBytes);
  const [fault] = findings;
  // Another command may have removed it since.
  if (fault && !existsSync(path)) return undefined;
  if (fault) {
    const what = fault.code === "JSON_SYNTAX" ? "The file is not valid JSON" : fault.what;
    throw damaged(path, what, { line: fault.line, column: fault.column });
  }
  if (!isObject(value)) throw damaged(path, "The file does not hold a JSON object");
  return value;
}

/** The fast path for a file that people do not edit: it skips the check for duplicate keys. */
function parseQuickly(path: string, onText?: (text: string) => void): Record<string, unknown> | undefined {
  try {
    if (!existsSync(path)) return undefined;
    const text = readFileSync(path, "utf8");
    onText?.(text);
    const value = JSON.parse(text);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Reads a file that has our `format_version`. Hive's files have none. */
export function readVersionedFile<T extends object>(path: string, onText?: (text: string) => void): T | undefined {
  const value = parseQuickly(path, onText) ?? readStateFile(path);
  if (value === undefined || value.format_version === FORMAT_VERSION) return value as T | undefined;
  if (typeof value.format_version !== "number") throw damaged(path, "The file has no format_version");
  throw new FindingError(
    error("STATE_NEWER_FORMAT", {
      file: shownPath(path),
      what: `The file has format ${value.format_version}, and this hive-mcp reads format ${FORMAT_VERSION}`,
      why: "A newer hive-mcp wrote it, and it is left as it is.",
      fix: "Update hive-mcp.",
    }),
  );
}

/** In the form that is quickest to read, for a large file that only programs read. */
export const compactVersionedText = (value: object): string =>
  `${escapeNonAscii(JSON.stringify({ format_version: FORMAT_VERSION, ...value }))}\n`;

export const writeVersionedFile = (path: string, value: object): void =>
  writePrivateJson(path, { format_version: FORMAT_VERSION, ...value });
