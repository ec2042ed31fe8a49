import { existsSync } from "node:fs";
import { error, FindingError } from "../../findings/finding.ts";
import { shownPath } from "../../formats/files.node.ts";
import { shellLine } from "../../launch/shell.ts";
import { isTrackedByGit } from "./git.ts";
import { storePath } from "./home.ts";
import { writePrivateFile } from "./private-files.ts";

const GITIGNORE = `# These hold secrets. hive-mcp writes this file when it is missing.
/installed.json
/index_tokens.json
/servers/
/hub/
/packages/
`;

/** Keeps `git add` away from our secrets, in case the home folder is a repository or becomes one. */
export function ignoreSecretsInGit(project?: string): void {
  const path = storePath(project, ".gitignore");
  if (!existsSync(path)) writePrivateFile(path, project === undefined ? GITIGNORE : "*\n");
}

/** Call it before a new secret is written into one of our own files. Git does not ignore a file that it tracks already. */
export function requireUntracked(path: string): void {
  ignoreSecretsInGit();
  if (!isTrackedByGit(path)) return;
  throw new FindingError(
    error("STATE_NOT_PRIVATE", {
      file: shownPath(path),
      what: "Git tracks this file, so the secret was not stored in it",
      why: "It would be published with your next commit.",
      fix: `Export the secret as a variable instead, or stop tracking the file: ${shellLine(["git", "rm", "--cached", path])}`,
    }),
  );
}
