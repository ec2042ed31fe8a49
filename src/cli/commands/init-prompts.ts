import { isCancel, select, text } from "@clack/prompts";
import { split } from "shlex";
import type { Asker } from "../../catalog/init/settle.ts";
import { ADAPTERS, INIT_ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { printable } from "../../findings/text.ts";
import { mapValues } from "../../formats/json-value.ts";
import type { Source } from "./init.ts";

function answered(answer: string | symbol): string {
  if (!isCancel(answer)) return String(answer).trim();
  const fix = "Run the command again when you are ready.";
  throw new FindingError(error("INIT_CANCELLED", { what: "Cancelled", why: "A question was left unanswered.", fix }));
}

/** Questions go to stderr, so that stdout holds only the result. */
export const terminalAsker: Asker = {
  text: (message, suggestion, refusal) =>
    text({
      message,
      initialValue: suggestion && printable(suggestion),
      validate: (answer = "") => refusal(answer.trim()),
      output: process.stderr,
    }).then(answered),
  choose: (message, choices) =>
    select({
      message,
      options: Object.entries(choices).map(([value, hint]) => ({ value, hint: printable(hint) })),
      output: process.stderr,
    }).then(answered),
};

const SOURCES: Record<string, [option: keyof Source | undefined, question: string]> = {
  ...Object.fromEntries(
    INIT_ECOSYSTEMS.map((ecosystem) => [
      ADAPTERS[ecosystem].packageNoun.replace(/^a/, "A"),
      [ecosystem, "What is the package's name?"],
    ]),
  ),
  "A running server": ["serverUrl", "What is the URL of its MCP endpoint?"],
  "A server.json": ["from", "What is the file's path?"],
  "A command": [undefined, "What is the command?"],
};

function unreadable(answer: string): string | undefined {
  try {
    return split(answer).length > 0 ? undefined : "An answer is needed.";
  } catch {
    return "A quotation mark is not closed.";
  }
}

export async function askForSource(): Promise<{ words: string[]; source: Source }> {
  const kind = await terminalAsker.choose(
    "What does the server come from?",
    mapValues(SOURCES, () => ""),
  );
  const [option, question = ""] = SOURCES[kind] ?? [];
  const answer = await terminalAsker.text(question, undefined, unreadable);
  return option ? { words: [], source: { [option]: answer } } : { words: split(answer), source: {} };
}
