import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { stdioHub } from "../hub/support.ts";
import { readJson, tempFolder, writeFiles } from "../support/folders.ts";

export const [FILE, LOCK] = ["mcp_registry.json", "mcp_registry.lock.json"];
export const PROJECT = `\${project}`;
export const fromEnv = (name) => `\${env:${name}}`;

/** A project's folder as one user works in it. */
export function projectOf(user, selection = undefined, folder = tempFolder()) {
  if (selection) writeFiles(folder, { [FILE]: selection });
  return {
    user,
    folder,
    run: (args, options = {}) => user.run(args, { cwd: folder, ...options }),
    json: (args, options = {}) => user.json(args, { cwd: folder, ...options }),
    text: (file) => readFileSync(join(folder, file), "utf8"),
    read: (file) => readJson(folder, file),
    edit(file, change) {
      const value = readJson(folder, file);
      change(value);
      writeFiles(folder, { [file]: value });
    },
    hub: (env = {}) => stdioHub({ ...user, env: { ...user.env, ...env } }, ["--agent", folder]),
    /** The same files in another folder, for another user. */
    clone(other) {
      const copy = tempFolder();
      cpSync(folder, copy, { recursive: true });
      return projectOf(other, undefined, copy);
    },
  };
}
