import {
  closeSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { error, FindingError, findingsOf, messageOf } from "../findings/finding.ts";
import { type JsonDocument, locate, parseJsonDocument } from "./json-document.ts";
import { toJsonText } from "./json-value.ts";
import { LIMITS, tooLarge } from "./limits.ts";
import { schemaFindings, type Validator } from "./schema-findings.ts";

const utf8 = new TextDecoder("utf-8", { fatal: true });

/** A path as the user would type it: relative when it is inside the working folder. */
export function shownPath(path: string): string {
  const here = process.cwd();
  return path.startsWith(here + sep) ? path.slice(here.length + 1) : path === here ? "." : path;
}

export const errorCode = (cause: unknown): string | undefined => (cause as NodeJS.ErrnoException | undefined)?.code;

/** Reads UTF-8 text without its byte-order mark. Throws a `FindingError`. */
export function readTextFile(path: string, maxBytes = LIMITS.manifestBytes): string {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const { size } = fstatSync(descriptor);
    if (size > maxBytes) throw new FindingError({ ...tooLarge("The file", size, maxBytes), file: shownPath(path) });
    return utf8.decode(readFileSync(descriptor));
  } catch (cause) {
    throw cause instanceof FindingError ? cause : unreadable(shownPath(path), cause);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function unreadable(file: string, cause: unknown): FindingError {
  if (errorCode(cause) === "ERR_ENCODING_INVALID_ENCODED_DATA") {
    const why = "It was probably saved as UTF-16 or in a Windows code page.";
    return new FindingError(
      error("FILE_ENCODING", { file, what: "The file is not UTF-8", why, fix: "Save it again as UTF-8." }),
    );
  }
  const what =
    errorCode(cause) === "ENOENT" ? "The file does not exist" : `The file cannot be read (${messageOf(cause)})`;
  return new FindingError(
    error("FILE_UNREADABLE", { file, what, why: "The command needs it.", fix: "Check the path and its permissions." }),
  );
}

/** Reads a JSON file. Whatever is wrong with it is in the document's findings. */
export function readJsonDocument(path: string, maxBytes?: number): JsonDocument {
  const file = shownPath(path);
  try {
    return parseJsonDocument(readTextFile(path, maxBytes), file);
  } catch (cause) {
    return { file, text: "", value: undefined, findings: findingsOf(cause) };
  }
}

/** Reads a JSON file and checks it against a schema. The findings have every fault at its line. */
export function checkJsonFile(path: string, validate: Validator, maxBytes?: number): JsonDocument {
  const document = readJsonDocument(path, maxBytes);
  const misfits = document.value === undefined ? [] : locate(schemaFindings(validate, document.value), document);
  return { ...document, findings: [...document.findings, ...misfits] };
}

/** Reads a JSON file that must fit a schema. Throws a `FindingError`. */
export function readJsonFile<T>(path: string, validate: Validator, maxBytes?: number): T {
  const { value, findings } = checkJsonFile(path, validate, maxBytes);
  if (findings.length > 0) throw new FindingError(findings);
  return value as T;
}

/** Where a write to this path lands. It follows every link, also one whose target does not exist yet. */
export function realPath(path: string): string {
  // Unlike `existsSync`, this throws on a loop of links.
  if (statSync(path, { throwIfNoEntry: false }) || dirname(path) === path) return realpathSync(path);
  const folder = realPath(dirname(path));
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPath(resolve(folder, readlinkSync(path))) : join(folder, basename(path));
}

/** Writes the whole file or leaves the old one, and makes its folder. */
export function writeTextFile(path: string, text: string | Uint8Array, options: { mode?: number } = {}): void {
  // A rename would put a plain file in the place of a device or a pipe, such as /dev/stdout.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    writeFileSync(path, text);
    return;
  }
  const target = realPath(path);
  mkdirSync(dirname(target), { recursive: true });
  // The library's own write ignores a short one, and would put a cut file in place on a nearly full disk.
  writeFileAtomic.sync(target, null as never, {
    ...options,
    tmpfileCreated: (file) => writeFileSync(file, text),
  });
}

export const writeJsonFile = (path: string, value: unknown, options?: { mode?: number }): void =>
  writeTextFile(path, toJsonText(value), options);
