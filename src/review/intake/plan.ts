import pLimit from "p-limit";
import { readIntakeState, stateOfSource } from "../../catalog/intake-state.ts";
import { isPulled } from "../../catalog/upstream/pulled-entry.ts";
import { type Finding, messageOf } from "../../findings/finding.ts";
import { entryNames, readSettings } from "../../formats/registry-folder.node.ts";
import { DAY_MS } from "../../formats/time.ts";
import type { ListingPosition, Manifest, SourceState } from "../../formats/types.ts";
import { isUnclaimed } from "../../manifest/unclaimed.ts";
import { validateEntries } from "../../manifest/validate.node.ts";
import { isNamedHost } from "../../network/private-address.ts";
import { skillNames } from "../../skills/registry.ts";
import { type Retirement, retirementOf, standingsOf } from "./retire.ts";
import { type Scan, scanListing } from "./scan.ts";
import { internalFault, isSetback, type Setback, setback } from "./setback.ts";
import { Source } from "./source.ts";
import { serverKeysOf, Taken } from "./taken.ts";
import { type Candidate, vetRecord } from "./vet.ts";

/** One day's work: docs/intake.md has the sum. */
const DEFAULT_LIMIT = 1000;
const LOOKUPS_AT_ONCE = 6;
/** How long a proposed entry keeps its name while its pull request waits. */
const HELD_MS = 30 * DAY_MS;

interface IntakeOptions {
  root: string;
  from: string;
  now: Date;
  limit?: number;
  allowNetwork?: boolean;
}

/** All that is decided before any server starts. It is plain JSON, which one job hands to the next. */
export interface Plan {
  /** The source's address. */
  registry: string;
  candidates: Candidate[];
  setbacks: Setback[];
  /** The withdrawals come first, since a day may have more retirements than pull requests. */
  retirements: Retirement[];
  /** The entries from this source that must not be retired: they are active again, or someone has claimed them. */
  staying: string[];
  /** The names at the source of which nothing need be remembered any more. */
  forget: string[];
  remembered: number;
  position?: ListingPosition;
  findings: Finding[];
}

function whatIsTaken({ root, now }: IntakeOptions, manifests: Manifest[], state: SourceState) {
  const taken = new Taken();
  for (const manifest of manifests) taken.add(manifest.name, serverKeysOf(manifest));
  // A folder whose manifest is broken keeps its name too.
  for (const name of [...entryNames(root), ...skillNames(root)]) taken.add(name);
  const waiting = Object.entries(state.proposed).filter(([, { at }]) => now.getTime() - Date.parse(at) < HELD_MS);
  for (const [, { name, server_key }] of waiting) taken.add(name, [server_key]);
  return { taken, waiting: waiting.map(([source]) => source) };
}

async function scanSource(options: IntakeOptions, limit: number) {
  const { root, now, allowNetwork } = options;
  const source = new Source(options.from);
  const settings = readSettings(root);
  const state = stateOfSource(readIntakeState(root), source.address);
  const { entries } = validateEntries({ root, now });
  const manifests = entries.map(({ manifest }) => manifest);
  // A pulled entry is its upstream's to retire.
  const fromSource = new Map(
    entries.flatMap(({ manifest, folder }) =>
      manifest.origin?.registry === source.address && !isPulled(folder) ? [[manifest.origin.name, manifest]] : [],
    ),
  );
  const { taken, waiting } = whatIsTaken(options, manifests, state);
  const settled = new Set([...fromSource.keys(), ...waiting]);
  const canReach = (url: string) =>
    allowNetwork || (URL.canParse(url) && isNamedHost(new URL(url), settings.private_hosts));
  const scan = await scanListing(source, { root, now, limit, state, taken, settled, canReach });
  return { source, settings, state, fromSource, scan };
}

/** Screens the rest of the listing, and asks nothing of any other service. */
export const screenSource = async (options: IntakeOptions): Promise<Scan> =>
  (await scanSource({ ...options, allowNetwork: true }, Number.POSITIVE_INFINITY)).scan;

/** Finds the records to start and the entries to retire. It runs no server and writes nothing. */
export async function planIntake(options: IntakeOptions): Promise<Plan> {
  const { source, settings, state, fromSource, scan } = await scanSource(options, options.limit ?? DEFAULT_LIMIT);
  const vetOptions = { registry: source.address, settings, now: options.now };
  const vetted = await pLimit(LOOKUPS_AT_ONCE).map(scan.screened, (screened) =>
    vetRecord(screened, { ...vetOptions, earlier: state.refused[screened.record.source] }).catch((cause) =>
      setback("postponed", screened.record, internalFault(messageOf(cause))),
    ),
  );

  const listed = [...fromSource];
  const unclaimed = listed.filter(([, manifest]) => isUnclaimed(manifest) && !manifest.withdrawn);
  // A source that has just failed is not asked for more.
  const asked = unclaimed.map(([name]) => name).filter((name) => scan.findings.length === 0 || scan.seen.has(name));
  const standings = await standingsOf(asked, source, scan);
  const stays = ([name, manifest]: [string, Manifest]) =>
    !isUnclaimed(manifest) || standings.get(name)?.status === "active";
  const known = Object.keys({ ...state.refused, ...state.proposed, ...state.unreachable_since });
  return {
    registry: source.address,
    candidates: vetted.flatMap((one) => (isSetback(one) ? [] : one)),
    setbacks: [...scan.setbacks, ...vetted.filter(isSetback)],
    retirements: unclaimed
      .flatMap(([name, manifest]) => retirementOf(manifest, standings.get(name) ?? { status: "active" }) ?? [])
      .sort((a, b) => Number(b.status === "deleted") - Number(a.status === "deleted")),
    staying: listed.filter(stays).map(([, { name }]) => name),
    forget: known.filter((name) => fromSource.has(name) || (scan.isWhole && !scan.seen.has(name))),
    remembered: scan.remembered,
    position: scan.position,
    findings: scan.findings,
  };
}
