import { diffArrays, diffWordsWithSpace } from "diff";

export interface WordRun {
  kind: "same" | "removed" | "added";
  text: string;
}

/** How many unchanged characters are kept on each side of a change. */
const CONTEXT = 80;
/** The diff takes quadratic time, so texts that differ more than this are shown as replaced whole. */
const MAX_EDITS = { maxEditLength: 400 };

const sentencesOf = (text: string): string[] => text.split(/\n|(?<=[.!?])\s+/).filter((line) => line.trim());

const shortened = (text: string): string =>
  text.length > 3 * CONTEXT ? `${text.slice(0, CONTEXT)} … ${text.slice(-CONTEXT)}` : text;

function runsOf(before: string, after: string): WordRun[] {
  const parts = diffWordsWithSpace(before, after, MAX_EDITS);
  const runs: WordRun[] = parts?.map(({ added, removed, value }) =>
    added || removed ? { kind: added ? "added" : "removed", text: value } : { kind: "same", text: shortened(value) },
  ) ?? [
    { kind: "removed", text: before },
    { kind: "added", text: after },
  ];
  return runs.filter(({ text }) => text);
}

/**
 * The passages that differ between two texts, each as runs of words. Unchanged sentences are left out, so that a change
 * at the end of a long description is not lost in it.
 */
export function wordDiff(before: string, after: string): WordRun[][] {
  const passages: { before: string[]; after: string[] }[] = [];
  let isInPassage = false;
  for (const { added, removed, value } of diffArrays(sentencesOf(before), sentencesOf(after), MAX_EDITS) ?? []) {
    if ((added || removed) && !isInPassage) passages.push({ before: [], after: [] });
    isInPassage = added || removed;
    if (isInPassage) passages.at(-1)?.[added ? "after" : "before"].push(...value);
  }
  if (passages.length === 0) return before === after ? [] : [runsOf(before, after)];
  return passages.map((passage) => runsOf(passage.before.join("\n"), passage.after.join("\n")));
}

/** The same passages as lines that start with `-` and `+`. */
export function wordDiffText(before: string, after: string): string {
  const lines = (runs: WordRun[], mark: string, without: WordRun["kind"]) =>
    runs
      .flatMap(({ kind, text }) => (kind === without ? [] : text))
      .join("")
      .split("\n")
      .filter((line) => line.trim())
      .map((line) => `${mark} ${line}`);
  return wordDiff(before, after)
    .flatMap((runs) => [...lines(runs, "-", "added"), ...lines(runs, "+", "removed")])
    .join("\n");
}
