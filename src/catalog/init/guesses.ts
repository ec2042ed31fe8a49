import { basename } from "node:path";
import { githubOwner } from "../../ecosystems/repository.ts";
import { firstSentence, listed, truncate } from "../../findings/text.ts";
import type { ProbeResult } from "../../probe/probe.ts";
import { type Details, type Draft, firstKnown } from "./draft.ts";
import { displayNameOf, entryNameOf } from "./naming.ts";

/** A server's URL identifies its maker only when the host is a public domain name. */
function siteOf({ block }: Draft): URL | undefined {
  const url = URL.parse(block.url ?? "");
  return url && /^[\w.-]+\.[a-z]+$/.test(url.hostname) ? url : undefined;
}

/** Fallback values for the details that no source gave. `email` is the user's address in git. */
export function guessesFrom(draft: Draft, known: Details, { tools, contract }: ProbeResult, email?: string): Details {
  const site = siteOf(draft);
  const name = known.name ?? (entryNameOf(site?.hostname.split(".").at(-2) ?? basename(process.cwd())) || "server");
  const names = tools.slice(0, 5).map((tool) => tool.name);
  const offer = names.length > 0 ? `Offers ${listed(names)}.` : `The ${displayNameOf(name)} MCP server.`;
  return firstKnown({
    name,
    description: truncate(firstSentence(contract?.instructions ?? "") || offer, 1000),
    repository: known.docsUrl ?? site?.origin,
    license: "NOASSERTION",
    maintainer: githubOwner(known.repository) ?? email,
  });
}
