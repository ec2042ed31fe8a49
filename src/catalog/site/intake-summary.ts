import { byCodeUnit } from "../../findings/text.ts";
import type { StoredRefusal } from "../../formats/types.ts";
import { readIntakeState } from "../intake-state.ts";
import type { Catalog } from "../load.ts";

/** What the site shows of intake. */
export interface IntakeSummary {
  /** The addresses that were read. Empty while intake has never run. */
  sources: string[];
  /** How many entries it made. */
  listed: number;
  /** How many it proposed that are not listed: they wait in a pull request, or were declined. */
  proposed: number;
  /** Sorted by the server's name at its source. */
  refused: (Omit<StoredRefusal, "release"> & { source: string })[];
}

export function intakeSummary({ root, entries }: Catalog): IntakeSummary {
  const { sources } = readIntakeState(root);
  const made = new Set(entries.flatMap(({ manifest }) => manifest.origin?.name ?? []));
  const states = Object.values(sources);
  return {
    sources: Object.keys(sources),
    listed: made.size,
    proposed: states.flatMap(({ proposed }) => Object.keys(proposed)).filter((source) => !made.has(source)).length,
    refused: states
      .flatMap(({ refused }) => Object.entries(refused))
      .map(([source, { release: _, ...refusal }]) => ({ source, ...refusal }))
      .sort((a, b) => byCodeUnit(a.source.toLowerCase(), b.source.toLowerCase())),
  };
}
