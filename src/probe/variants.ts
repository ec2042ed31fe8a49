import { about, type Finding, findingsOf, isError, warning } from "../findings/finding.ts";
import { listed, quoted, truncate } from "../findings/text.ts";
import type { Contract, Variant } from "../formats/types.ts";
import type { Listing } from "../mcp/list.ts";
import { listVariants } from "../mcp/list-variants.ts";
import { listAs } from "./observe.ts";
import type { ProbeLaunch } from "./probe-launch.ts";

/** The listing with the tools that only a capable client gets. If those cannot be listed, the recorded ones stay. */
export async function withVariants(
  listing: Listing,
  recorded: Contract | undefined,
  launch: () => Promise<ProbeLaunch>,
  timeoutMs: number,
): Promise<Listing> {
  if (listing.findings.some(isError)) return listing;
  try {
    const variants = await listVariants(listing.tools, async (client) => listAs(client, await launch(), timeoutMs));
    const findings = recorded && !recorded.variants && variants ? [notRecorded(variants)] : [];
    return { ...listing, ...(variants && { variants }), findings: [...listing.findings, ...findings] };
  } catch (cause) {
    const [{ what, detail }] = findingsOf(cause) as [Finding];
    const failure = warning("PROBE_LIST_FAILED", {
      ...about("The server", "gave no tools to a client with sampling, elicitation and roots"),
      why: "Most clients declare some of these.",
      detail: [what, detail].filter(Boolean).join("\n"),
      fix: "Make the server start, and list its tools, for such a client too.",
    });
    const variants = recorded?.variants;
    return { ...listing, ...(variants && { variants }), findings: [...listing.findings, failure] };
  }
}

function notRecorded(variants: Variant[]): Finding {
  const names = variants.flatMap(({ tools, without = [] }) => [...tools.map(({ name }) => name), ...without]);
  return warning("PROBE_DRIFT", {
    what: `The contract does not say what a capable client gets, which differs in ${truncate(listed([...new Set(names)].map(quoted)), 200)}`,
    why: "The hub offers only what was recorded.",
    fix: "Record it with `hive-mcp test --write`.",
  });
}
