import pLimit from "p-limit";
import { oneLine, truncate } from "../../findings/text.ts";
import { toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { Manifest } from "../../formats/types.ts";
import { orUnavailable } from "../../network/unreachable.ts";
import { nextVersion } from "../decide/versions.ts";
import type { SourceRecord } from "./record.ts";
import type { Source } from "./source.ts";

const AT_ONCE = 4;
const LOOKUP_TIME_MS = 10 * 60_000;

/** What the source says of a server today. `missing` means that it does not know the name any more. */
export interface Standing {
  status: SourceRecord["status"] | "missing";
  statusMessage?: string;
}

export interface Retirement {
  name: string;
  source: string;
  status: Standing["status"];
  reason: string;
  /** The new manifest's text, by its path from the registry's root. */
  files: Record<string, string>;
}

/**
 * The standing of each of these servers, where it can be found out. A run may read only part of the listing, so the
 * rest are asked for by name. A 404 counts only when the whole listing lacks the name too.
 */
export async function standingsOf(
  names: string[],
  source: Source,
  listing: { seen: ReadonlyMap<string, Standing>; isWhole: boolean },
): Promise<Map<string, Standing>> {
  const standings = new Map<string, Standing>();
  const deadline = Date.now() + LOOKUP_TIME_MS;
  await pLimit(AT_ONCE).map(names, async (name) => {
    const known = listing.seen.get(name);
    const answer = known ?? (Date.now() < deadline ? await orUnavailable(() => source.latest(name)) : undefined);
    if (answer === "missing") {
      if (listing.isWhole) standings.set(name, { status: "missing" });
    } else if (answer && answer.status !== "unavailable") standings.set(name, answer);
  });
  return standings;
}

/** A source deletes what breaks its rules, such as malware, so a deleted server is withdrawn and not only deprecated. */
export function retirementOf(manifest: Manifest, { status, statusMessage }: Standing): Retirement | undefined {
  const { name, origin, version } = manifest;
  if (!origin || status === "active" || manifest.withdrawn || (manifest.deprecated && status !== "deleted"))
    return undefined;
  const event = status === "missing" ? "Its source no longer lists it." : `Its source has ${status} it.`;
  // The source's own words are for the maintainer. They stay out of the manifest, which agents read.
  const reason = statusMessage ? `${event} It says: ${truncate(oneLine(statusMessage), 300)}` : event;
  const { tools, ...rest } = manifest;
  const marks = { deprecated: true, ...(status === "deleted" && { withdrawn: event }) };
  const retired = { ...rest, version: nextVersion(version, "patch"), ...marks, tools };
  return { name, source: origin.name, status, reason, files: { [layout.manifest(name)]: toJsonText(retired) } };
}
