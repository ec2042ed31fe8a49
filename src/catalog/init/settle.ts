import { type Finding, warning } from "../../findings/finding.ts";
import { composeManifest } from "./compose.ts";
import type { Destination } from "./destination.ts";
import type { Details, Draft } from "./draft.ts";

/** Asks the user questions in a terminal. */
export interface Asker {
  /** Asks again until `validate` returns no error message for the answer. */
  text(
    question: string,
    suggestion: string | undefined,
    validate: (answer: string) => string | undefined,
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

interface QuestionContext {
  draft: Draft;
  destination: Destination;
  /** Fallback values for the details that no source gave. */
  guesses: Details;
}

/** Asks for each detail that is still unknown, and checks each answer by the rules that `validate` has. */
export async function askForTheRest(
  known: Details,
  { draft, destination, guesses }: QuestionContext,
  asker: Asker,
): Promise<Details> {
  const details = { ...known };
  for (const field of Object.keys(QUESTIONS) as Asked[]) {
    const validate = (answer: string) => {
      const manifest = composeManifest(draft, { ...details, [field]: answer });
      const fault = [...destination.faults(manifest), ...destination.clashes(manifest.name)].find(
        ({ at }) => at?.[0] === field,
      );
      return fault && (fault.code === "INIT_EXISTS" ? `${fault.what}.` : `${fault.what}. ${fault.fix}`);
    };
    const said = details[field];
    if (said && !validate(said)) continue;
    details[field] = await asker.text(QUESTIONS[field], said ?? guesses[field], validate);
  }
  const categories = destination.taxonomy?.categories ?? {};
  if (!details.categories && Object.keys(categories).length > 0)
    details.categories = [await asker.choose("Which category suits it best?", categories)];
  return details;
}

/** With no terminal, each missing detail gets a guess or a placeholder, and a warning. */
export function guessTheRest(known: Details, guesses: Details): { details: Details; findings: Finding[] } {
  // An unknown licence has a rule of its own.
  const gaps = (Object.keys(QUESTIONS) as Asked[]).filter((field) => !known[field] && field !== "license");
  const findings = gaps.map((field) =>
    warning("INIT_GUESSED", {
      at: [field],
      what: `The ${field} is ${guesses[field] ? "a guess" : "only a stand-in"}`,
      why: `It could not be detected, and --${field} was not given.`,
      fix: guesses[field] ? "Correct it if it is wrong." : "Write the real one before you submit the entry.",
    }),
  );
  return { details: { ...guesses, ...known }, findings };
}
