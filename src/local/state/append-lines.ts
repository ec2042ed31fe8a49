import { appendFileSync, closeSync, fstatSync, openSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { makePrivateFolder } from "./private-files.ts";

function endsInTornLine(file: number): boolean {
  const { size } = fstatSync(file);
  const last = Buffer.alloc(1);
  return size > 0 && readSync(file, last, 0, 1, size - 1) === 1 && last.toString() !== "\n";
}

/**
 * Adds lines to a private log. They go in one write, so the lines of several processes never mix.
 * A line that a full disk has cut short is ended first, so that it does not spoil the next.
 */
export function appendLines(path: string, lines: string[]): void {
  makePrivateFolder(dirname(path));
  const file = openSync(path, "a+", 0o600);
  try {
    appendFileSync(file, `${endsInTornLine(file) ? "\n" : ""}${lines.join("\n")}\n`);
  } finally {
    closeSync(file);
  }
}
