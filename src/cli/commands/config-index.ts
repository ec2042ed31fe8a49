import { asWarning, type Finding, findingsOf, usageError } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { isLoopbackHost } from "../../formats/urls.ts";
import { moveToIndex } from "../../local/index/move.ts";
import { loadIndex } from "../../local/index/source.ts";
import { requireAllowed } from "../../local/policy.ts";
import {
  configuredIndex,
  indexAddress,
  indexToken,
  isUrl,
  PUBLIC_INDEX,
  readConfig,
  shownAddress,
  writeConfig,
  writeIndexToken,
} from "../../local/state/config.ts";
import { withLock } from "../../local/state/lock.ts";
import { readSecret } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

export interface IndexOptions {
  indexUrl?: string;
  indexToken?: boolean;
  refreshHours?: number;
}

const isSafeForToken = (address: string): boolean =>
  /^https:/i.test(address) || (isUrl(address) && isLoopbackHost(new URL(address).hostname));

async function tokenFor(address: string): Promise<string> {
  if (!isSafeForToken(address))
    throw usageError("A token goes only to an https:// index", "Give the index's https:// address with --index-url.");
  const token = (await readSecret("The index's token")).replace(/^Bearer /i, "");
  if (/^[!-~]+$/.test(token)) return token;
  throw usageError("The token has a space or a character that a header cannot hold", "Copy it again.");
}

/** The setting is kept even if the index cannot be read now: only the network or a token may be missing. */
async function tryIndex(): Promise<{ findings: Finding[]; servers?: number }> {
  try {
    const index = await loadIndex({ refresh: true });
    return { findings: index.findings, servers: index.names().length };
  } catch (cause) {
    return { findings: findingsOf(cause).map(asWarning) };
  }
}

export async function configureIndex({
  indexUrl,
  indexToken: wantsToken,
  refreshHours,
}: IndexOptions): Promise<Outcome> {
  const address =
    indexUrl === undefined ? configuredIndex() : indexUrl === "default" ? PUBLIC_INDEX : indexAddress(indexUrl);
  if (isUrl(address) && !URL.canParse(address))
    throw usageError("The index's address is not a valid URL", "Copy it again.");
  if (indexUrl !== undefined) requireAllowed({ index: address });
  // A file is checked first, so that a mistyped path does not replace a setting that works.
  if (indexUrl !== undefined && !isUrl(address)) (await loadIndex({ index: address })).names();
  if (wantsToken !== undefined) {
    const token = wantsToken ? await tokenFor(address) : undefined;
    await withLock(() => writeIndexToken(address, token));
  }
  await moveToIndex(address);
  if (refreshHours !== undefined) await withLock(() => writeConfig({ refresh_interval_hours: refreshHours }));

  const isChanged = (indexUrl !== undefined && address !== PUBLIC_INDEX) || wantsToken;
  const { findings, servers } = isChanged ? await tryIndex() : { findings: [], servers: undefined };
  const { refresh_interval_hours } = readConfig();
  const has_token = indexToken(address) !== undefined;
  return withFindings(findings, { index_url: shownAddress(address), refresh_interval_hours, has_token, servers }, () =>
    table([
      ["Index", shownAddress(address) + (servers === undefined ? "" : ` (${counted(servers, "server")})`)],
      ["Token", has_token ? "(hidden)" : "none"],
      ["Cached for", counted(refresh_interval_hours, "hour")],
    ]),
  );
}
