import { canonicalJson } from "../../contract/canonical.ts";
import { toolsDigest } from "../../contract/digest.node.ts";
import { scrubber, scrubJson } from "../../probe/scrub.ts";
import { storedIndex } from "../index/cache.ts";
import { contractOf } from "../index/release.ts";
import type { InstalledServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";
import { localPaths, withLocalPaths } from "./local-paths.ts";

/** The recorded value, if this machine's paths are all that the live one differs by. */
function recordedOr<T>(recorded: T | undefined, live: T): T {
  if (recorded === undefined || live === undefined) return live;
  const here = withLocalPaths(recorded);
  return here !== recorded && canonicalJson(here) === canonicalJson(live) ? recorded : live;
}

/** The contract, which a digest alone can confirm when it is the live list without this machine's paths. */
async function contractFor(server: InstalledServer, live: KnownListing): Promise<KnownListing | undefined> {
  if (server.kind !== "registry" || !server.release.tools_digest) return undefined;
  const { index, release: entry } = server;
  const withoutPaths = scrubJson(
    live,
    scrubber(Object.entries(localPaths()).map(([standIn, path]) => [path, standIn])),
  );
  const confirmed = [live, withoutPaths].find((listing) => toolsDigest(listing) === entry.tools_digest);
  const stored = storedIndex(index);
  return confirmed ?? (stored && contractOf(stored, entry));
}

/** A live list as it is compared and stored, so that starting a server from another folder is no change of its tools. */
export async function withStandIns<Live extends KnownListing>(
  server: InstalledServer,
  accepted: KnownListing | undefined,
  live: Live,
): Promise<Live> {
  const recorded = accepted ?? (await contractFor(server, live));
  if (!recorded) return live;
  const byName = new Map(recorded.tools.map((tool) => [tool.name, tool]));
  return {
    ...live,
    tools: live.tools.map((tool) => recordedOr(byName.get(tool.name), tool)),
    instructions: recordedOr(recorded.instructions, live.instructions),
  };
}
