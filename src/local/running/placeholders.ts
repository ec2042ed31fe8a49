import { canonicalJson } from "../../contract/canonical.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import { ALL_LISTS } from "../../contract/extras.ts";
import { scrubber, scrubJson } from "../../contract/scrub.ts";
import type { RegistryServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";
import { literalTextsIn, localPaths, withLocalPaths } from "./local-paths.ts";
import { recordedContract } from "./recorded-contract.ts";

/** Gives a function that swaps a live value for the recorded one, if only this machine's paths make them differ. */
function restorerFor(recorded: unknown[], cwd?: string): <T>(live: T) => T {
  const byLocalForm = new Map<string, unknown>();
  for (const value of recorded) {
    const here = withLocalPaths(value, [], cwd);
    if (here !== value) byLocalForm.set(canonicalJson(here), value);
  }
  return (live) => (byLocalForm.size > 0 && (byLocalForm.get(canonicalJson(live)) as typeof live)) || live;
}

async function contractFor(server: RegistryServer, live: KnownListing): Promise<KnownListing | undefined> {
  const digest = server.release.tools_digest;
  if (!digest) return undefined;
  const hidePaths = scrubber(
    Object.entries(localPaths(server.project)).map(([placeholder, path]) => [path, placeholder]),
  );
  // If either form fits the index's digest, the tools are known even when the contract cannot be fetched.
  const fitting = [live, scrubJson(live, hidePaths)].find((listing) => toolsDigest(listing) === digest);
  return (await recordedContract(server))?.listing ?? fitting;
}

/**
 * A live listing in the form that is compared and stored, with placeholders such as `<cwd>` where the record has them.
 * Starting a server from another folder is then no change.
 */
export async function withPlaceholders<Live extends KnownListing>(
  server: RegistryServer,
  accepted: KnownListing | undefined,
  live: Live,
): Promise<Live> {
  const recorded = accepted ?? (await contractFor(server, live));
  const literalTexts = literalTextsIn(live);
  const marked = literalTexts.length > 0 ? { ...live, literal_texts: literalTexts } : live;
  if (!recorded) return marked;
  const lists = ALL_LISTS.flatMap((list) => {
    const items: unknown[] | undefined = live[list];
    return items ? [[list, items.map(restorerFor(recorded[list] ?? [], server.project))]] : [];
  });
  const instructions = restorerFor([recorded.instructions], server.project)(live.instructions);
  return { ...marked, ...Object.fromEntries(lists), instructions };
}
