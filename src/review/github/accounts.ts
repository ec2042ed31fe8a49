import type { History, MaintainerAccount, Manifest } from "../../formats/types.ts";
import type { GitHub } from "./client.ts";

/** A token may make 1,000 requests an hour. The rest follow on the next day. */
const MAX_LOOKUPS = 300;

/** The maintainer's login, when the history has no account for it. An account that is recorded is never replaced. */
export function unrecordedLogin({ manifest, history }: { manifest: Manifest; history?: History }): string | undefined {
  const login = manifest.maintainer.github?.toLowerCase();
  return login === history?.maintainer?.github ? undefined : login;
}

/** The account that has each login today. If GitHub fails, it gives those so far, so that publishing goes on. */
export async function lookUpAccounts({ api }: GitHub, logins: string[]): Promise<Map<string, MaintainerAccount>> {
  const accounts = new Map<string, MaintainerAccount>();
  for (const login of [...new Set(logins)].slice(0, MAX_LOOKUPS)) {
    const github_id = await api.users.getByUsername({ username: login }).then(
      ({ data }) => data.id,
      (cause) => (cause.status === 404 ? null : undefined),
    );
    if (github_id === undefined) break;
    accounts.set(login, { github: login, github_id });
  }
  return accounts;
}
