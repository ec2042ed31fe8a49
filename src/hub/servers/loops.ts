// A user can add a hub as one of its own servers, by hand or by importing a client's config.

import { error, FindingError } from "../../findings/finding.ts";
import { runsHub } from "../../local/servers/runs-hub.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import type { Params } from "../protocol/messages.ts";

const HOPS = "hive-mcp/hops";
const MAX_HOPS = 4;

const hopsOf = ({ _meta }: Params): number => Number(_meta?.[HOPS] ?? 0);

/** What a request's `_meta` gains when it goes on to another hub. */
export const nextHop = (params: Params): Params["_meta"] => ({ [HOPS]: hopsOf(params) + 1 });

export function refuseLoop(params: Params): void {
  if (hopsOf(params) <= MAX_HOPS) return;
  throw new FindingError(
    error("HUB_LOOP", {
      what: `The request has passed through more than ${MAX_HOPS} hubs`,
      why: "A hub is installed as one of its own servers.",
      fix: "Find it with `hive-mcp list`, and remove it.",
    }),
  );
}

/** Every server that hive-mcp starts has `HIVE_MCP_TREE` set. */
export const wouldStartHubsForEver = ({ manifest, transport }: InstalledServer): boolean =>
  Boolean(process.env.HIVE_MCP_TREE) && transport === "stdio" && runsHub(manifest);
