import type { Finding } from "../findings/finding.ts";
import type { Launch } from "../launch/resolve.ts";
import type { LaunchPlan } from "./address.ts";
import { type Connection, type ConnectOptions, connect } from "./connect.ts";
import { type Listing, listEverything } from "./list.ts";

/** After a slow start, each later step still gets this much time. */
const MIN_STEP_MS = 1000;

export interface Observation {
  listing: Listing;
  serverInfo?: { name: string; version: string; title?: string; description?: string; websiteUrl?: string };
  /** The time from the start until the tools were listed. */
  startMs: number;
}

interface StartAndListOptions extends ConnectOptions {
  /** For all of the steps together. */
  timeoutMs: number;
  /** Kills the server at the end, and does not wait for it to exit by itself. */
  killWhenDone?: boolean;
  /** More checks to make while the server runs. Their findings are added to the listing's. */
  check?(connection: Connection, timeLeftMs: number, listing: Listing): Promise<Finding[]>;
}

/** Starts a server, connects, lists all that it offers, and stops it. Throws a `FindingError`. */
export async function startAndList(target: Launch | LaunchPlan, options: StartAndListOptions): Promise<Observation> {
  const startedAt = performance.now();
  const timeLeft = () => Math.max(MIN_STEP_MS, options.timeoutMs - Math.round(performance.now() - startedAt));
  const connection = await connect(target, options);
  try {
    const { listing, toolsListedAt } = await listEverything(connection, timeLeft);
    const checked = (await options.check?.(connection, timeLeft(), listing)) ?? [];
    return {
      listing: { ...listing, findings: [...listing.findings, ...checked] },
      serverInfo: connection.client.getServerVersion(),
      startMs: Math.round(toolsListedAt - startedAt),
    };
  } finally {
    await connection.close(options.killWhenDone ? "now" : undefined);
  }
}
