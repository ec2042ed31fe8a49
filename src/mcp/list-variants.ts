import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { capabilitiesWith, FEATURES, type Feature, variantOf, variantsAfter } from "../contract/variants.ts";
import type { Tool, Variant } from "../formats/types.ts";
import type { ConnectOptions } from "./connect.ts";

/** The clients that are tried in turn, to find out which capability brings which tool. */
const CLIENTS: Feature[][] = [
  ["elicitation"],
  ["roots"],
  ["sampling"],
  ["elicitation", "elicitation.url"],
  ["sampling", "sampling.tools"],
];

export type ClientSettings = Pick<ConnectOptions, "capabilities" | "onRequest">;

/** Nobody is there to answer, so there are no roots and every other request is refused. */
const unattended = (features: Feature[]): ClientSettings => ({
  capabilities: capabilitiesWith(features),
  async onRequest({ method }) {
    if (method === "roots/list") return { roots: [] };
    throw new ProtocolError(ProtocolErrorCode.InvalidRequest, "This client only lists tools");
  },
});

/**
 * Finds what a server offers to capable clients in place of `tools`, or undefined if that is the same. `list` starts
 * the server anew each time. Most servers offer every client the same, which takes one start to find out.
 */
export async function listVariants(
  tools: Tool[],
  list: (client: ClientSettings) => Promise<Tool[]>,
): Promise<Variant[] | undefined> {
  const withEverything = await list(unattended(FEATURES));
  let variants: Variant[] = [];
  for (const features of CLIENTS) {
    if (!variantOf({ tools, variants }, FEATURES, withEverything)) break;
    variants = variantsAfter({ tools, variants }, features, await list(unattended(features)));
  }
  variants = variantsAfter({ tools, variants }, FEATURES, withEverything);
  return variants.length > 0 ? variants : undefined;
}
