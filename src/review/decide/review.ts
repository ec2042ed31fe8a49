import { type Facts, isReadable } from "../facts.ts";
import { type EntrySummary, summarize } from "./summary.ts";
import { type Decision, decide } from "./verdict.ts";

/** A decision with its evidence: what `registry check --json` prints, and what every report is written from. */
export interface Review extends Decision {
  entries: EntrySummary[];
}

export const reviewOf = (facts: Facts): Review => ({
  ...decide(facts),
  entries: facts.entries.filter(isReadable).map((entry) => summarize(entry, facts.change.author)),
});
