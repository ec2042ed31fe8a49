import { createRequire } from "node:module";
import type { Contract } from "../formats/types.ts";
import { canonicalJson } from "./canonical.ts";

type Tokenizer = typeof import("gpt-tokenizer/encoding/o200k_base");

/** Loaded on first use: reading the vocabulary takes longer than most commands. */
let tokenizer: Tokenizer | undefined;

/** Text such as `<|endoftext|>` is counted as the plain text that it is. */
const AS_PLAIN_TEXT = { disallowedSpecial: new Set<string>() };

/** The tokenizer's time grows with the square of an unbroken run, so a long one is counted in pieces. */
const LONG_RUN = /([\p{L}\p{M}]{256}|[^\p{L}\p{N}]{256})/u;

/** What a text costs in a context window, in o200k_base tokens. */
function countTextTokens(text: string): number {
  tokenizer ??= createRequire(import.meta.url)("gpt-tokenizer/encoding/o200k_base") as Tokenizer;
  const { countTokens: count } = tokenizer;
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
