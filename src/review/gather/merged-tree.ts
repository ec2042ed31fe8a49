import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { type Change, isRegistryPath } from "../change.ts";
import { git, tryGit } from "../git.ts";

/** Calls `use` with a temporary copy of the registry: the base branch with the change applied, and without links. */
export function withMergedTree<T>(root: string, { base, files }: Change, use: (tree: string) => T): T {
  const tree = realpathSync(mkdtempSync(join(tmpdir(), "hive-review-")));
  try {
    checkOutRegistry(root, base, tree);
    const inRegistry = files.filter(({ path }) => isRegistryPath(path));
    for (const { path } of inRegistry) remove(join(tree, path), tree);
    for (const { path, kind, content } of inRegistry) {
      if (kind !== "file" || !content) continue;
      mkdirSync(dirname(join(tree, path)), { recursive: true });
      writeFileSync(join(tree, path), content);
    }
    return use(tree);
  } finally {
    rmSync(tree, { recursive: true, force: true });
  }
}

/** Uses a separate git index, so that the user's index and working tree do not change. */
function checkOutRegistry(root: string, commit: string, tree: string): void {
  const registry = tryGit(root, ["rev-parse", "--verify", `${commit}:./registry`]);
  if (!registry) return;
  const top = git(root, ["rev-parse", "--show-toplevel"]);
  const env = { GIT_INDEX_FILE: join(tree, "index") };
  git(top, ["read-tree", "--no-sparse-checkout", "--prefix=registry/", registry], { env });
  git(top, ["-c", "core.symlinks=false", "checkout-index", "--all", `--prefix=${tree}/`], { env });
}

/** Also removes folders that become empty, as git does. An empty one would count as an entry. */
function remove(path: string, tree: string): void {
  try {
    rmSync(path, { recursive: true });
  } catch {
    return;
  }
  for (let folder = dirname(path); folder !== tree && readdirSync(folder).length === 0; folder = dirname(folder))
    rmdirSync(folder);
}
