import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { error, FindingError } from "../../findings/finding.ts";
import { errorCode, readTextFile, shownPath, writeTextFile } from "../../formats/files.node.ts";
import { isRunning } from "../../process/is-running.ts";

/** Marks a folder as a build, and lists what the build put at its top. */
const MARKER = ".hive-mcp-build";

/** A build's folders. It is made beside its target, so that a rename publishes it. */
export interface Staging {
  /** Scratch space, which holds `site`. */
  work: string;
  site: string;
  publish(): void;
  discard(): void;
}

export function stageOutput(out: string): Staging {
  const target = existsSync(out) ? realpathSync(out) : resolve(out);
  requireReplaceable(target);
  if (existsSync(target)) requireMovable(target);
  mkdirSync(dirname(target), { recursive: true });
  const prefix = join(realpathSync(dirname(target)), `.${basename(target)}.building-`);
  removeAbandoned(prefix, target);

  const work = mkdtempSync(`${prefix}${process.pid}-`);
  const site = join(work, "site");
  try {
    // So that what a killed build leaves is never committed.
    writeTextFile(join(work, ".gitignore"), "*\n");
    mkdirSync(site);
    if (existsSync(target)) copyAccess(target, site);
  } catch (cause) {
    clear(work, target);
    throw cause;
  }
  return {
    work,
    site,
    publish() {
      requireReplaceable(target);
      writeTextFile(join(site, MARKER), `${readdirSync(site).sort().join("\n")}\n`);
      if (existsSync(target)) {
        keepAdditions(target, site);
        renameSync(target, join(work, "previous"));
      }
      renameSync(site, target);
    },
    discard: () => clear(work, target),
  };
}

function requireReplaceable(target: string): void {
  if (!existsSync(target) || existsSync(join(target, MARKER)) || isEmptyFolder(target)) return;
  throw new FindingError(
    error("BUILD_FOLDER_IN_USE", {
      what: `${shownPath(target)} exists, and is not an earlier build`,
      why: "A build replaces its folder, so what is there would be lost.",
      fix: "Name a new or an empty folder with --out or OUT_DIR.",
    }),
  );
}

function requireMovable(target: string): void {
  const obstacle = obstacleToMoving(target);
  if (!obstacle) return;
  throw new FindingError(
    error("BUILD_FOLDER_IN_USE", {
      what: `${target} ${obstacle}`,
      why: "A build is made beside its folder, and takes its place in one step.",
      fix: `Name a folder inside it with --out or OUT_DIR, such as ${join(target, "site")}.`,
    }),
  );
}

function obstacleToMoving(target: string): string | undefined {
  if (`${process.cwd()}${sep}`.startsWith(target + sep)) return "holds the working folder";
  if (statSync(target).dev !== statSync(dirname(target)).dev) return "is a mount point";
  try {
    accessSync(dirname(target), constants.W_OK);
    return undefined;
  } catch {
    return "is in a folder that you may not write to";
  }
}

/** A private site stays private, and its web server can still read it. */
function copyAccess(from: string, to: string): void {
  const { gid, mode } = statSync(from);
  if (statSync(to).gid !== gid) chownSync(to, -1, gid);
  chmodSync(to, mode);
}

function isEmptyFolder(path: string): boolean {
  try {
    return readdirSync(path).length === 0;
  } catch (cause) {
    if (errorCode(cause) === "ENOTDIR") return false;
    throw cause;
  }
}

/** What someone put beside the last build, such as `CNAME` or `.git`, stays. */
function keepAdditions(target: string, site: string): void {
  const marker = join(target, MARKER);
  const built = existsSync(marker) ? readTextFile(marker).split("\n") : [];
  for (const name of readdirSync(target)) {
    if (built.includes(name) || existsSync(join(site, name))) continue;
    cpSync(join(target, name), join(site, name), { recursive: true, verbatimSymlinks: true, preserveTimestamps: true });
  }
}

/** A build that stopped between its two renames gets the previous site put back. */
function clear(work: string, target: string): void {
  const previous = join(work, "previous");
  if (existsSync(previous) && !existsSync(target)) renameSync(previous, target);
  rmSync(work, { recursive: true, force: true, maxRetries: 3 });
}

function removeAbandoned(prefix: string, target: string): void {
  const paths = readdirSync(dirname(prefix)).map((name) => join(dirname(prefix), name));
  for (const path of paths.filter((path) => path.startsWith(prefix))) {
    const owner = /^(\d+)-\w{6}$/.exec(path.slice(prefix.length))?.[1];
    if (owner && !isRunning(Number(owner))) clear(path, target);
  }
}
