import { posix } from "node:path";
import { type Finding, usageError, warning } from "../../findings/finding.ts";
import { counted, quoted } from "../../findings/text.ts";
import { type Change, type ChangedFile, isRegistryPath, kindOfMode } from "../change.ts";
import { git, readBlobs, tryGit } from "../git.ts";

interface GitChange {
  change: Change;
  /** Whether the files on disk are exactly what the merge would give. */
  isCheckedOut: boolean;
  findings: Finding[];
}

/** The commits that HEAD has and `ref` lacks. */
export function readGitChange(root: string, ref: string, author: string | undefined): GitChange {
  const prefix = git(root, ["rev-parse", "--show-prefix"]);
  const base = tryGit(root, ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]);
  if (!base) throw usageError(`${quoted(ref)} is not a commit`, "Name the branch to merge into: --base origin/main");
  const fork = tryGit(root, ["merge-base", base, "HEAD"]);
  if (!fork)
    throw usageError(`HEAD shares no history with ${quoted(ref)}`, "In a shallow clone: git fetch --unshallow");

  const files = changedFiles(root, prefix, fork);
  const status = git(root, ["status", "--porcelain", "--ignored", "--untracked-files=all", "--", "registry"]);
  const uncommitted = status.split("\n").filter((line) => line && !line.startsWith("!!"));
  return {
    change: { base, files, isComplete: true, author },
    isCheckedOut: fork === base && status === "" && files.every(({ kind }) => kind !== "link"),
    findings: uncommitted.length > 0 ? [leftOut(uncommitted)] : [],
  };
}

function changedFiles(root: string, prefix: string, since: string): ChangedFile[] {
  const raw = git(root, ["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", since, "HEAD"]);
  const files = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)].map(([, mode, id = "", path = ""]) => ({
    path: path.startsWith(prefix) ? path.slice(prefix.length) : posix.relative(`/${prefix}`, `/${path}`),
    kind: kindOfMode(mode),
    id,
  }));
  const wanted = files.filter(({ path, kind }) => kind === "file" && isRegistryPath(path)).map(({ id }) => id);
  const contents = new Map(readBlobs(root, wanted).map((content, index) => [wanted[index], content]));
  return files.map(({ id, ...file }) => ({ ...file, content: contents.get(id) }));
}

const leftOut = (lines: string[]): Finding =>
  warning("REVIEW_UNCOMMITTED", {
    what: `Uncommitted changes to ${counted(lines.length, "file")} were left out`,
    why: "The check judges commits, as it does for a pull request.",
    fix: "Commit them, and run it again.",
    detail: lines.slice(0, 10).join("\n"),
  });
