import type { SearchDocument } from "./documents.ts";
import { ACTION_WORDS } from "./english.ts";
import { mentionPattern, phrasePattern } from "./patterns.ts";
import type { Term } from "./terms.ts";
import type { Vocabulary } from "./vocabulary.ts";
import { splitHumps } from "./words.ts";

const POINTS = { name: 2, topicInName: 1.2, summary: 1 };
/** When more tools than this match equally well, naming one of them would be a guess. */
const MAX_EQUALS = 3;
const READING_TOOL = /(?<![a-z])(list|search|get|read|query)/i;

/** Finds an entry's tool that says most of what the entry's own name does not. */
export function toolFinder(terms: Term[], { mainWords }: Vocabulary): (document: SearchDocument) => string | undefined {
  const phrase = terms.length > 1 ? phrasePattern(terms) : undefined;
  const patterns = terms.map(({ word, readings, meaning, isAction }) => ({
    isAction: isAction || ACTION_WORDS.has(word),
    said: mentionPattern(readings.map(({ words }) => words)),
    meant: mentionPattern(
      (meaning?.isProduct ? [] : (meaning?.topics ?? [])).map((topic) => (mainWords.get(topic) ?? topic).split(" ")),
    ),
  }));

  return ({ name, display_name, tools }) => {
    if (tools.length === 0) return undefined;
    const named = phrase ? tools.filter(([tool]) => phrase.test(tool)).map(([tool]) => tool) : [];
    if (named.length > 0) return named.sort((a, b) => a.length - b.length)[0];

    const wanted = patterns.filter(({ said }) => !said.test(name) && !said.test(display_name));
    const subjectCount = wanted.filter(({ isAction }) => !isAction).length;
    if (subjectCount === 0) return undefined;
    const scored: { tool: string; points: number; isReading: boolean }[] = [];
    for (const [tool, summary] of tools) {
      const spaced = splitHumps(tool);
      let subject = 0;
      let action = 0;
      for (const { said, meant, isAction } of wanted) {
        const inName = said.test(spaced) ? POINTS.name : !isAction && meant.test(spaced) ? POINTS.topicInName : 0;
        const points = inName || (said.test(summary) ? POINTS.summary : 0);
        if (isAction) action += points;
        else subject += points;
      }
      // No tool is better than one that shares a single word with a long query.
      if (subject === 0 || subject + action < subjectCount) continue;
      scored.push({ tool, points: subject + action, isReading: READING_TOOL.test(spaced) });
    }
    // Among equals, a tool that only reads is the safer guess, and a short name is the more general tool.
    scored.sort(
      (a, b) => b.points - a.points || Number(b.isReading) - Number(a.isReading) || a.tool.length - b.tool.length,
    );
    const [best] = scored;
    const isOneOfMany = best?.points === scored[MAX_EQUALS]?.points && wanted.length === subjectCount;
    return isOneOfMany && !best?.isReading ? undefined : best?.tool;
  };
}
