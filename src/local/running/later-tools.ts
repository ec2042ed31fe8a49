// Some servers change their tools while they run. A fresh start cannot show that, so the hub notes it for `accept`.
import { join } from "node:path";
import { canonicalJson } from "../../contract/canonical.ts";
import type { Tool } from "../../formats/types.ts";
import type { InstalledServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";
import { readOwnFile, writeOwnFile } from "../state/private-files.ts";

interface LaterTools {
  /** Each may stand beside the recorded tools, or in place of its namesake. */
  accepted: Tool[];
  withheld: Tool[];
}

const fileOf = ({ folder }: InstalledServer): string => join(folder, "later-tools.json");

const read = (server: InstalledServer): LaterTools =>
  readOwnFile<LaterTools>(fileOf(server)) ?? { accepted: [], withheld: [] };

function overlaid(listing: KnownListing, tools: Tool[]): KnownListing {
  const names = new Set(tools.map(({ name }) => name));
  return { ...listing, tools: [...listing.tools.filter(({ name }) => !names.has(name)), ...tools] };
}

/** The recorded list, with those of the live tools that the user has accepted as later ones. */
export function withLaterTools(server: InstalledServer, recorded: KnownListing, live: KnownListing): KnownListing {
  const accepted = new Set(read(server).accepted.map(canonicalJson));
  if (accepted.size === 0) return recorded;
  return overlaid(
    recorded,
    live.tools.filter((tool) => accepted.has(canonicalJson(tool))),
  );
}

export const noteLaterTools = (server: InstalledServer, withheld: Tool[]): void =>
  writeOwnFile(fileOf(server), { accepted: read(server).accepted, withheld });

/** The list as the hub last saw it change, and the way to accept that. Undefined when nothing waits. */
export function waitingLaterTools(server: InstalledServer, recorded: KnownListing) {
  const { accepted, withheld } = read(server);
  if (withheld.length === 0) return undefined;
  const accept = () => writeOwnFile(fileOf(server), { accepted: [...accepted, ...withheld], withheld: [] });
  return { listing: overlaid(recorded, withheld), accept };
}
