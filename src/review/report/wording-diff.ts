const sentencesOf = (text: string): string[] => text.split(/\n|(?<=[.!?])\s+/).filter((line) => line.trim());

/** Only the sentences that differ, so that one added to a long description is not lost in it. */
export function wordingDiff(before: string, after: string): string {
  const [old, current] = [sentencesOf(before), sentencesOf(after)];
  const only = (these: string[], those: Set<string>) => these.filter((sentence) => !those.has(sentence));
  const differing = [only(old, new Set(current)), only(current, new Set(old))];
  const [removed = [], added = []] = differing.flat().length > 0 ? differing : [old, current];
  return [...removed.map((line) => `- ${line}`), ...added.map((line) => `+ ${line}`)].join("\n");
}
