// Some servers change their lists while they run. `accept` starts the server anew and would not see such a change, so
// the hub saves it for `accept` to show.
import { join } from "node:path";
import { canonicalJson } from "../../contract/canonical.ts";
import { ALL_LISTS, type AnyList, EXTRA_LISTS, type ExtraList } from "../../contract/extras.ts";
import type { InstalledServer } from "../servers/servers.ts";
import type { KnownListing } from "../state/installation.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";

type Item = { name: string };

interface LaterItems {
  /** The server may list each of these beside the recorded ones, or in place of the one with the same name. */
  accepted: Item[];
  withheld: Item[];
}

type LaterChanges = Record<AnyList, LaterItems>;

const fileOf = ({ folder }: InstalledServer): string => join(folder, "later-tools.json");

/** The tools are at the top level of the file, and each other list is under its name. */
function read(server: InstalledServer): LaterChanges {
  const file = readVersionedFile<Partial<LaterItems & Record<ExtraList, LaterItems>>>(fileOf(server)) ?? {};
  const { accepted = [], withheld = [] } = file;
  const extras = EXTRA_LISTS.map((list) => [list, file[list] ?? { accepted: [], withheld: [] }]);
  return { tools: { accepted, withheld }, ...Object.fromEntries(extras) };
}

const write = (server: InstalledServer, { tools, ...extras }: LaterChanges): void =>
  writeVersionedFile(fileOf(server), { ...tools, ...extras });

/** The listing with more items, each in place of any item that has its name. */
function withItems(listing: KnownListing, itemsOf: (list: AnyList) => Item[]): KnownListing {
  const lists = ALL_LISTS.flatMap((list) => {
    const items = itemsOf(list);
    const names = new Set(items.map(({ name }) => name));
    const old: Item[] = listing[list] ?? [];
    return items.length > 0 ? [[list, [...old.filter(({ name }) => !names.has(name)), ...items]]] : [];
  });
  return { ...listing, ...Object.fromEntries(lists) };
}

/** The recorded listing, with the live items that the user has accepted as later changes. */
export function withAcceptedChanges(server: InstalledServer, recorded: KnownListing, live: KnownListing): KnownListing {
  const later = read(server);
  return withItems(recorded, (list) => {
    const accepted = new Set(later[list].accepted.map(canonicalJson));
    const items: Item[] = (accepted.size > 0 && live[list]) || [];
    return items.filter((item) => accepted.has(canonicalJson(item)));
  });
}

/** Saves the live items that have these names, for `accept` to show. */
export function saveWithheld(server: InstalledServer, live: KnownListing, names: Record<AnyList, Set<string>>): void {
  const later = read(server);
  for (const list of ALL_LISTS) {
    const items: Item[] = live[list] ?? [];
    later[list].withheld = items.filter(({ name }) => names[list].has(name));
  }
  write(server, later);
}

/** The listing as the hub last saw it change, and the function that accepts it. Undefined if nothing is waiting. */
export function waitingChanges(server: InstalledServer, recorded: KnownListing) {
  const later = read(server);
  if (ALL_LISTS.every((list) => later[list].withheld.length === 0)) return undefined;
  const listing = withItems(recorded, (list) => later[list].withheld);
  const accept = () => {
    for (const items of Object.values(later)) items.accepted.push(...items.withheld.splice(0));
    write(server, later);
  };
  return { listing, accept };
}
