import { warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import { areAlike, currentResults } from "../../probe/trial/evidence.ts";
import { differ } from "../comparison.ts";
import type { EntryRule } from "../facts.ts";

/** The page shows a recorded result as real. One may also just vary, so a difference is no error. */
export const exampleResultsAreReal: EntryRule = ({ name, before, after, observation }) =>
  currentResults(after.manifest, after.contract?.examples).flatMap((recorded, index) => {
    const seen = observation?.seen?.examples?.[index];
    const isNew = differ(recorded, before?.contract?.examples?.[index]);
    if (!seen || !isNew || areAlike(recorded.result, seen.result)) return [];
    return warning("REVIEW_EXAMPLE_DIFFERS", {
      file: layout.contract(name),
      what: `The recorded result of example ${index + 1}, ${quoted(recorded.tool)}, is not like the one that it gave here`,
      why: "The entry's page shows it as a real result.",
      detail: seen.result,
      fix: `Remove "examples" from the contract, and run \`hive-mcp test ${layout.entry(name)} --write\`. If the result varies, wait for a maintainer.`,
    });
  });
