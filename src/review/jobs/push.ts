import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { applyChanges } from "../../catalog/upstream/pull.ts";
import type { FileChanges } from "../../catalog/upstream/pulled-entry.ts";
import { error, FindingError, messageOf } from "../../findings/finding.ts";
import { git } from "../git.ts";
import { BOT } from "../github/client.ts";

const ATTEMPTS = 5;

/** Makes a commit on top of `parent` in a scratch checkout. Undefined when `write` changes nothing. */
function commitOn(root: string, parent: string, message: string, write: (tree: string) => void): string | undefined {
  const tree = realpathSync(mkdtempSync(join(tmpdir(), "hive-commit-")));
  git(root, ["worktree", "add", "--quiet", "--detach", tree, parent]);
  try {
    write(tree);
    git(tree, ["add", "--all"]);
    if (!git(tree, ["status", "--porcelain"])) return undefined;
    git(tree, [
      "-c",
      `user.name=${BOT.login}`,
      "-c",
      `user.email=${BOT.email}`,
      "commit",
      "--quiet",
      "--message",
      message,
    ]);
    return git(tree, ["rev-parse", "HEAD"]);
  } finally {
    git(root, ["worktree", "remove", "--force", tree]);
  }
}

/** Makes the branch one commit on top of `base`, with these changes. */
export function pushFiles(
  root: string,
  base: string,
  { branch, title }: { branch: string; title: string },
  changes: FileChanges,
): void {
  const commit = commitOn(root, base, title, (tree) => applyChanges(tree, changes));
  if (commit) git(root, ["push", "--quiet", "--force", "origin", `${commit}:refs/heads/${branch}`]);
}

/** Applies `write` to the branch's tip and pushes it. If another push gets there first, it retries on the new tip. */
export function pushToBranch(root: string, branch: string, message: string, write: (tree: string) => void): void {
  for (let attempt = 1; ; attempt++) {
    git(root, ["fetch", "--quiet", "origin", `refs/heads/${branch}`]);
    const commit = commitOn(root, git(root, ["rev-parse", "FETCH_HEAD"]), message, write);
    try {
      if (commit) git(root, ["push", "--quiet", "origin", `${commit}:refs/heads/${branch}`]);
      return;
    } catch (cause) {
      if (attempt < ATTEMPTS) continue;
      throw new FindingError(
        error("REVIEW_GIT", {
          what: `The push to ${branch} was refused ${ATTEMPTS} times`,
          why: "Nothing was recorded.",
          fix: "Let the PUBLISH_KEY deploy key bypass the branch's rules, as docs/maintaining.md says.",
          detail: cause instanceof FindingError ? cause.findings[0]?.detail : messageOf(cause),
        }),
      );
    }
  }
}
