import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { byCodeUnit } from "../../findings/text.ts";
import { parseExactly } from "../../formats/exact-numbers.ts";
import { errorCode } from "../../formats/files.node.ts";
import { callLogFile, callLogNumbers, type LoggedCall } from "./files.ts";

function parseCall(line: string): LoggedCall | undefined {
  try {
    const call = parseExactly(line) as LoggedCall;
    const hasTexts = [call.time, call.tool, call.outcome].every((field) => typeof field === "string");
    return hasTexts && typeof call.ms === "number" ? call : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the call log. Each `read` gives the calls that were written since the last, by their time. */
export class CallReader {
  /** How many lines it could not read. */
  damagedLines = 0;
  /** How far each file has been read. A hub may still add to a file just after another hub has started the next. */
  #positions = new Map<number, { inode: number; offset: number }>();

  read(): LoggedCall[] {
    const numbers = callLogNumbers();
    this.#positions = new Map([...this.#positions].filter(([number]) => numbers.includes(number)));
    const lines = numbers.flatMap((number) => this.#newText(number).split("\n")).filter(Boolean);
    const calls = lines.flatMap((line) => parseCall(line) ?? []);
    this.damagedLines += lines.length - calls.length;
    return calls.sort((a, b) => byCodeUnit(a.time, b.time));
  }

  /** A last line with no end is left for the next read, since a hub may be writing it. */
  #newText(number: number): string {
    let file: number | undefined;
    try {
      file = openSync(callLogFile(number), "r");
      const { ino: inode, size } = fstatSync(file);
      const before = this.#positions.get(number);
      // The user may have removed or emptied the file.
      const start = before?.inode === inode && before.offset <= size ? before.offset : 0;
      const bytes = Buffer.alloc(size - start);
      readSync(file, bytes, 0, bytes.length, start);
      const end = bytes.lastIndexOf("\n") + 1;
      this.#positions.set(number, { inode, offset: start + end });
      return bytes.toString("utf8", 0, end);
    } catch (cause) {
      // A hub has just removed the oldest file.
      if (errorCode(cause) === "ENOENT") return "";
      throw cause;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}
