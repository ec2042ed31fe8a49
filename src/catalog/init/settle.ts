import { type Finding, warning } from "../../findings/finding.ts";
import { composeManifest } from "./compose.ts";
import type { Destination } from "./destination.ts";
import type { Details, Draft } from "./draft.ts";

/** Someone at a terminal. */
export interface Asker {
  /** Asks until `refusal` has nothing to say of the answer. */
  text(
    question: string,
    suggestion: string | undefined,
    refusal: (answer: string) => string | undefined,
  ): Promise<string>;
  /** `choices` has a hint for each answer. */
  choose(question: string, choices: Record<string, string>): Promise<string>;
}

const QUESTIONS = {
  name: "What is the entry's name? It is in kebab-case, and never changes.",
  description: "What does the server let an agent do?",
  repository: "Where is its source code, or else its home page?",
  license: "What is its licence, as an SPDX id?",
  maintainer: "Who looks after the entry? Give a GitHub login or an e-mail address.",
};
type Asked = keyof typeof QUESTIONS;

interface Situation {
  draft: Draft;
  destination: Destination;
  /** What serves when nobody says better. */
  guesses: Details;
}

/** Asks for each detail that is still unknown, and checks each answer by the rules that `validate` has. */
export async function askForTheRest(
  known: Details,
  { draft, destination, guesses }: Situation,
  asker: Asker,
): Promise<Details> {
  const details = { ...known };
  for (const field of Object.keys(QUESTIONS) as Asked[]) {
    const refusal = (answer: string) => {
      const manifest = composeManifest(draft, { ...details, [field]: answer });
      const fault = [...destination.faults(manifest), ...destination.clashes(manifest.name)].find(
        ({ at }) => at?.[0] === field,
      );
      return fault && (fault.code === "INIT_EXISTS" ? `${fault.what}.` : `${fault.what}. ${fault.fix}`);
    };
    const said = details[field];
    if (said && !refusal(said)) continue;
    details[field] = await asker.text(QUESTIONS[field], said ?? guesses[field], refusal);
  }
  const categories = destination.taxonomy?.categories ?? {};
  if (!details.categories && Object.keys(categories).length > 0)
    details.categories = [await asker.choose("Which category suits it best?", categories)];
  return details;
}

/** With nobody to ask, each gap gets a guess, or else the stand-in that `composeManifest` has for it, and a warning. */
export function guessTheRest(known: Details, guesses: Details): { details: Details; findings: Finding[] } {
  // An unknown licence has a rule of its own.
  const gaps = (Object.keys(QUESTIONS) as Asked[]).filter((field) => !known[field] && field !== "license");
  const findings = gaps.map((field) =>
    warning("INIT_GUESSED", {
      at: [field],
      what: `The ${field} is ${guesses[field] ? "a guess" : "only a stand-in"}`,
      why: `Nothing told it, and --${field} was not given.`,
      fix: guesses[field] ? "Correct it if it is wrong." : "Write the real one before you submit the entry.",
    }),
  );
  return { details: { ...guesses, ...known }, findings };
}
