import { BOT, type GitHub, retrying } from "./client.ts";

export interface Proposal {
  branch: string;
  /** The same for the same releases, whatever the day. */
  key: string;
  title: string;
  body: string;
  /** Puts the change on the branch. */
  push: () => void;
}

/** Opens or updates the branch's pull request. It does nothing if one for the same releases is open or was declined. */
export function propose(
  { api, repo }: GitHub,
  base: string,
  { branch, key, title, body, push }: Proposal,
): Promise<boolean> {
  const marker = `<!-- registry-bump ${key} -->`;
  return retrying(async () => {
    const head = `${repo.owner}:${branch}`;
    const all = await api.paginate(api.pulls.list, { ...repo, head, state: "all", per_page: 100 });
    const own = all.filter(({ user }) => user?.login === BOT.login);
    if (own.some((pull) => pull.body?.startsWith(marker))) return false;

    push();
    const text = { title, body: `${marker}\n\n${body}` };
    const open = own.find(({ state }) => state === "open");
    if (open) await api.pulls.update({ ...repo, pull_number: open.number, ...text });
    else await api.pulls.create({ ...repo, base, head: branch, ...text });
    return true;
  });
}

/**
 * Closes the pull requests of these branches. The note moves the marker off the first line, so they do not count as
 * declined.
 */
export function retract({ api, repo }: GitHub, branches: ReadonlySet<string>): Promise<void> {
  return retrying(async () => {
    const open = await api.paginate(api.pulls.list, { ...repo, state: "open", per_page: 100 });
    for (const { number, user, head, body } of open) {
      if (user?.login !== BOT.login || !branches.has(head.ref)) continue;
      await api.pulls.update({ ...repo, pull_number: number, state: "closed", body: `No longer needed.\n\n${body}` });
    }
  });
}
