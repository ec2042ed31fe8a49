import { lazyProgram } from "../formats/package-root.node.ts";
import type { Contract } from "../formats/types.ts";
import { canonicalJson } from "./canonical.ts";

/** Reading the vocabulary takes longer than most commands. */
const tokenizer = lazyProgram<typeof import("./tokenizer.entry.ts")>("tokenizer");

/** Reads the vocabulary as soon as this process has to wait for something else. */
export const prepareTokenizer = (): void => void setTimeout(tokenizer, 1).unref();

/** Text such as `<|endoftext|>` is counted as the plain text that it is. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** The tokenizer's time grows with the square of an unbroken run, so a long one is counted in pieces. */
const LONG_RUN = /([\p{L}\p{M}]{256}|[^\p{L}\p{N}]{256})/u;

/** What a text costs in a context window, in o200k_base tokens. */
function countTextTokens(text: string): number {
  const { countTokens: count } = tokenizer();
  return text.split(LONG_RUN).reduce((sum, piece) => sum + count(piece, AS_PLAIN_TEXT), 0);
}

/** Counts what a client sends to the model for each tool: its name, description and input schema. */
export function countTokens(
  tools: readonly { name: string; description?: string; inputSchema?: unknown }[],
): Contract["tokens"] {
  const costs = tools.map(
    ({ name, description, inputSchema }) =>
      [name, countTextTokens(canonicalJson({ name, description, inputSchema }))] as const,
  );
  return { total: costs.reduce((sum, [, cost]) => sum + cost, 0), tools: Object.fromEntries(costs) };
}
