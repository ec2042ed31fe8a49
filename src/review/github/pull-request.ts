import pLimit from "p-limit";
import { MEGABYTE } from "../../formats/limits.ts";
import { type Change, type ChangedFile, isRegistryPath, kindOfMode } from "../change.ts";
import { type GitHub, retrying } from "./client.ts";

/** A token may make 1,000 requests an hour, and each file costs one. */
const MAX_FILES_READ = 400;
const MAX_BYTES_READ = 128 * MEGABYTE;

/** What GitHub itself says of a run, in the `workflow_run` event. */
export interface CheckRun {
  id: number;
  run_attempt: number;
  event: string;
  path: string;
  html_url: string;
  head_sha: string;
  head_branch: string;
  head_repository: { id: number; owner: { login: string } } | null;
}

/** The open pull request into `branch` whose head is the run's commit. A fork's run names none itself. */
export async function findPullRequest(
  { api, repo }: GitHub,
  run: CheckRun,
  branch: string,
): Promise<number | undefined> {
  const source = run.head_repository;
  if (!source) return undefined;
  const head = `${source.owner.login}:${run.head_branch}`;
  const open = await retrying(() => api.paginate(api.pulls.list, { ...repo, state: "open", head, per_page: 100 }));
  return open.find(({ head, base }) => head.sha === run.head_sha && head.repo?.id === source.id && base.ref === branch)
    ?.number;
}

/** The pull request, unless it has been closed or has moved past this commit. */
export async function pullRequestAt({ api, repo }: GitHub, pull_number: number, commit: string) {
  const { data } = await api.pulls.get({ ...repo, pull_number });
  return data.state === "open" && data.head.sha === commit ? data : undefined;
}

/** Undefined when the pull request has moved on, since its list of files is then another commit's. */
export async function readPullRequest(
  github: GitHub,
  pull_number: number,
  { head, base }: { head: string; base: string },
): Promise<Change | undefined> {
  const { api, repo } = github;
  const listed = await retrying(() => api.paginate(api.pulls.listFiles, { ...repo, pull_number, per_page: 100 }));
  const pull = await retrying(() => pullRequestAt(github, pull_number, head));
  if (!pull) return undefined;

  // The list of files has no modes, so a symbolic link shows only in the tree.
  const { data: tree } = await retrying(() => api.git.getTree({ ...repo, tree_sha: head, recursive: "true" }));
  const items = new Map(tree.tree.filter(({ type }) => type !== "tree").map((item) => [item.path, item]));
  const paths = [
    ...new Set(listed.flatMap(({ filename, previous_filename }) => [previous_filename ?? [], filename].flat())),
  ];
  const files = paths.map((path): ChangedFile => ({ path, kind: kindOfMode(items.get(path)?.mode) }));
  const toRead = files.filter(({ path, kind }) => kind === "file" && isRegistryPath(path));
  const bytes = toRead.reduce((sum, { path }) => sum + (items.get(path)?.size ?? 0), 0);

  const change = { base, author: pull.user?.login, authorId: pull.user?.id };
  // Part of a valid change can look broken, so nothing is judged unless all of it can be read.
  if (tree.truncated || toRead.length > MAX_FILES_READ || bytes > MAX_BYTES_READ || listed.length < pull.changed_files)
    return { ...change, files: [], isComplete: false };

  await pLimit(4).map(toRead, async (file) => {
    const { data } = await retrying(() => api.git.getBlob({ ...repo, file_sha: items.get(file.path)?.sha ?? "" }));
    file.content = Buffer.from(data.content, "base64");
  });
  return { ...change, files, isComplete: true };
}
