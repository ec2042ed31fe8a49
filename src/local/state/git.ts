// Whether git could publish a file, so that no secret is written into one that it could.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { realPath } from "../../formats/files.node.ts";

/** The repositories whose work tree holds this path, the nearest first. */
function repositoriesAbove(path: string): string[] {
  const folder = dirname(path);
  if (folder === path) return [];
  return [...(existsSync(join(folder, ".git")) ? [folder] : []), ...repositoriesAbove(folder)];
}

const childrenOf = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

/** Dotfiles are often kept in a bare repository whose work tree is the home folder. yadm and vcsh work that way. */
function dotfileRepositories(home: string): string[] {
  const inHome = childrenOf(home).filter((path) => /^\.|\.git$|dotfiles/i.test(basename(path)));
  const ofTools = [".local/share/yadm", ".config/vcsh/repo.d"].flatMap((folder) => childrenOf(join(home, folder)));
  return [...inHome, ...ofTools].filter((path) => existsSync(join(path, "HEAD")) && existsSync(join(path, "objects")));
}

/** Git's exit code, or null when it could not run. */
function askGit(gitDir: string, workTree: string, question: string[]): number | null {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(INDEX_FILE|LITERAL)/.test(name)),
  );
  const settings = ["-c", "core.fsmonitor=false", "--git-dir", gitDir, "--work-tree", workTree];
  return spawnSync("git", [...settings, ...question], { cwd: workTree, env, stdio: "ignore", timeout: 10_000 }).status;
}

const tracks = (gitDir: string, workTree: string, path: string): boolean =>
  askGit(gitDir, workTree, ["--literal-pathspecs", "ls-files", "--error-unmatch", "--", path]) === 0;

export function isTrackedByGit(file: string): boolean {
  const [path, home] = [realPath(file), realPath(homedir())];
  return (
    repositoriesAbove(path).some((root) => tracks(join(root, ".git"), root, path)) ||
    dotfileRepositories(home).some((gitDir) => tracks(gitDir, home, path))
  );
}

/**
 * Whether the file is tracked, or the next `git add` could take it. A repository that holds the whole home folder is
 * taken at its word when it ignores the file. Any other is a project or a folder of dotfiles, which is made to be shared.
 */
export function couldBeCommitted(file: string): boolean {
  const [path, home] = [realPath(file), realPath(homedir())];
  const aroundHome = repositoriesAbove(join(home, "file"));
  const isIgnoredIn = (root: string) =>
    aroundHome.includes(root) && askGit(join(root, ".git"), root, ["check-ignore", "--quiet", "--", path]) === 0;
  return !repositoriesAbove(path).every(isIgnoredIn) || isTrackedByGit(file);
}
