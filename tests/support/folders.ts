import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { afterAll } from "vitest";

const made = [];
afterAll(() => {
  for (const folder of made) rmSync(folder, { recursive: true, force: true });
});

/** Writes files by their relative paths. Anything but a string or bytes is written as JSON. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    const isRaw = typeof content === "string" || content instanceof Uint8Array;
    writeFileSync(join(folder, path), isRaw ? content : `${JSON.stringify(content, null, 2)}\n`);
  }
  return folder;
}

/** A folder with these files, which is removed after the test file. */
export function tempFolder(files = {}, parent = tmpdir()) {
  made.push(realpathSync(mkdtempSync(join(parent, "hive-test-"))));
  return writeFiles(made.at(-1), files);
}

const topOf = (path) => realpathSync(path).split(sep)[1];

/** A folder whose path has nothing in common with the project's, wherever that is checked out. */
export const distantFolder = () => tempFolder({}, topOf(tmpdir()) === topOf(".") ? "/var/tmp" : tmpdir());

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), "utf8"));
