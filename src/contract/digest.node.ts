import { createHash } from "node:crypto";
import { canonicalJson, canonicalTools } from "./canonical.ts";

export const digestOf = (value: unknown): string => createHash("sha256").update(canonicalJson(value)).digest("hex");

/** Changes with anything in the tool but the order of its keys. */
export const toolDigest = (tool: { name: string }): string => digestOf(tool);

/** Changes with anything that a model reads, but not with the order of the tools. */
export function toolsDigest(listing: { tools: readonly { name: string }[]; instructions?: string }): string {
  return digestOf({ tools: canonicalTools(listing.tools), instructions: listing.instructions ?? "" });
}
