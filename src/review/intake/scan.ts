import { Destination } from "../../catalog/init/destination.ts";
import { error, type Finding } from "../../findings/finding.ts";
import { timestamp } from "../../formats/json-value.ts";
import type { ListingPosition, SourceState } from "../../formats/types.ts";
import { orUnavailable } from "../../network/unreachable.ts";
import { remoteUrlOf } from "./evidence.ts";
import type { SourceRecord } from "./record.ts";
import type { Standing } from "./retire.ts";
import { type Screened, screenRecord } from "./screen.ts";
import { isSetback, type Setback, setback } from "./setback.ts";
import type { Source } from "./source.ts";
import { serverKeysOf, type Taken } from "./taken.ts";

interface ScanOptions {
  root: string;
  now: Date;
  /** How many records may pass screening before the scan stops. */
  limit: number;
  state: SourceState;
  /** It gains each record that passes. */
  taken: Taken;
  /** The names at the source of the servers that are listed, or that wait in a pull request. */
  settled: ReadonlySet<string>;
  canReach: (url: string) => boolean;
}

export interface Scan {
  screened: Screened[];
  setbacks: Setback[];
  /** Each record that was read, by its name. */
  seen: Map<string, Standing>;
  /** Whether that is every record of the source. */
  isWhole: boolean;
  /** How many records were skipped, since that release was refused or declined before. */
  remembered: number;
  /** Where the next run starts. Absent once the end was reached. */
  position?: ListingPosition;
  findings: Finding[];
}

function isRemembered({ source, release }: SourceRecord | Setback, { state, now }: ScanOptions): boolean {
  if (!release) return false;
  const refusal = state.refused[source];
  const isDue = !!refusal?.retry_at && refusal.retry_at <= timestamp(now);
  return (refusal?.release === release && !isDue) || state.proposed[source]?.release === release;
}

/** Reads the listing from where the last run stopped, and screens each record until `limit` have passed. */
export async function scanListing(source: Source, options: ScanOptions): Promise<Scan> {
  const { state, taken, settled, limit, canReach } = options;
  const destination = new Destination(options.root, options.now);
  const start = state.position;
  const scan: Scan = {
    screened: [],
    setbacks: [],
    seen: new Map(),
    isWhole: false,
    remembered: 0,
    position: start,
    findings: [],
  };

  function handle(record: SourceRecord | Setback): void {
    // A source that ignores `version=latest` also lists the older versions.
    if (!isSetback(record) && !record.isLatest) return;
    if (scan.seen.has(record.source)) return;
    const { status = "active", statusMessage } = isSetback(record) ? {} : record;
    if (record.release) scan.seen.set(record.source, { status, statusMessage });
    if (settled.has(record.source)) return;
    if (isRemembered(record, options)) return void scan.remembered++;

    const result = isSetback(record) ? record : screenRecord(record, destination, taken);
    if (isSetback(result)) return void scan.setbacks.push(result);
    const url = remoteUrlOf(result.manifest);
    if (url && !canReach(url)) {
      const reason = "The server is remote, and this run has no network";
      const fix = "Pass --allow-network.";
      return void scan.setbacks.push(setback("postponed", record, { code: "PROBE_NEEDS_NETWORK", reason, fix }));
    }
    taken.add(result.manifest.name, serverKeysOf(result.manifest));
    scan.screened.push(result);
  }

  const outage = await orUnavailable(async () => {
    for await (const { cursor, nextCursor, records } of source.pages(start?.cursor)) {
      const isResumed = !!start?.after && cursor === start.cursor;
      const first = isResumed ? records.findLastIndex((record) => record.source === start.after) + 1 : 0;
      scan.position = nextCursor ? { cursor: nextCursor } : undefined;
      for (const record of records.slice(first)) {
        handle(record);
        if (scan.screened.length < limit) continue;
        if (record !== records.at(-1)) scan.position = { cursor, after: record.source };
        return;
      }
    }
    // An empty listing is more likely a fault of the source than the end of every server.
    scan.isWhole = !start && scan.seen.size > 0;
  });
  if (outage) scan.findings.push(unreadSource(outage.reason));
  return scan;
}

const unreadSource = (reason: string): Finding =>
  error("INTAKE_SOURCE", {
    what: `The source could not be read to its end: ${reason}`,
    why: "The records before that point were handled, and the next run goes on from there.",
    fix: "Check that the address is a registry with the v0.1 API, then run it again.",
  });
