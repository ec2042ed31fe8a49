import { spawnSync } from "node:child_process";
import { error, FindingError } from "../findings/finding.ts";

const TIME_LIMIT_MS = 120_000;

/** Git sets these inside a hook. With them, `-C` would treat a registry in a subfolder as the repository's root. */
const WITHOUT_HOOK_VARIABLES = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined };

interface GitOptions {
  input?: string;
  env?: Record<string, string>;
}

function run(folder: string, args: string[], { input, env }: GitOptions = {}) {
  return spawnSync("git", ["-C", folder, ...args], {
    input,
    env: { ...process.env, ...WITHOUT_HOOK_VARIABLES, GIT_TERMINAL_PROMPT: "0", GIT_LITERAL_PATHSPECS: "1", ...env },
    maxBuffer: 2 ** 30,
    timeout: TIME_LIMIT_MS,
  });
}

function output(folder: string, args: string[], options?: GitOptions): Buffer {
  const result = run(folder, args, options);
  if (result.status === 0) return result.stdout;
  throw new FindingError(
    error("REVIEW_GIT", {
      what: `git ${args[0]} failed in ${folder}`,
      why: "A change is read from the registry's git history.",
      fix: "Install git, and keep the registry in a repository with at least one commit.",
      detail: result.error?.message ?? result.stderr.toString(),
    }),
  );
}

/** What git prints, without its last line break. Throws a `FindingError` when it fails. */
export const git = (folder: string, args: string[], options?: GitOptions): string =>
  output(folder, args, options).toString().replace(/\n$/, "");

/** Like `git`, but returns undefined when the command fails. */
export function tryGit(folder: string, args: string[], options?: GitOptions): string | undefined {
  const { status, stdout } = run(folder, args, options);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/** Reads many objects with one process. Each is an id, or `<commit>:./<path>`. */
export function readBlobs(folder: string, objects: string[]): (Buffer | undefined)[] {
  if (objects.length === 0) return [];
  const input = objects.map((object) => `${object.replace(/[\r\n]/g, "?")}\n`).join("");
  const stream = output(folder, ["cat-file", "--batch=%(objecttype) %(objectsize)"], { input });
  let offset = 0;
  return objects.map(() => {
    const start = stream.indexOf("\n", offset) + 1;
    const [, type, size] = /^(\w+) (\d+)\n$/.exec(stream.toString("utf8", offset, start)) ?? [];
    offset = size === undefined ? start : start + Number(size) + 1;
    return type === "blob" ? stream.subarray(start, offset - 1) : undefined;
  });
}
