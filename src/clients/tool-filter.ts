import { error, FindingError } from "../findings/finding.ts";
import { quoted } from "../findings/text.ts";
import type { ConfigClient } from "./clients.ts";
import type { ClientEntry } from "./entries.ts";
import { throughHub } from "./route.ts";

/** A server's tool rules as lists of exact names, which is all that a client can read. */
export interface ToolFilter {
  allow?: string[];
  deny?: string[];
}

/** The fields that hold the filter in a client's entry. Undefined when the client has none, or there is no filter. */
export function filterFields({ toolKeys }: ConfigClient, filter: ToolFilter | undefined): ClientEntry | undefined {
  if (!toolKeys || !filter) return undefined;
  const { allow, deny } = filter;
  return { ...(allow && { [toolKeys.allow]: allow }), ...(deny?.length && { [toolKeys.deny]: deny }) };
}

export const cannotFilter = (name: string, label: string): FindingError =>
  new FindingError(
    error("CLIENT_CANNOT_FILTER", {
      what: `${quoted(name)} has tool rules that a snippet for ${label} cannot hold`,
      why: "The client would get all of its tools, so it is left out.",
      fix: throughHub(name),
    }),
  );
