import type { SearchDocument } from "./documents.ts";
import { indexedWordsOf } from "./words.ts";

/** The fields in which a word stands, as bits. */
export const FIELD = { toolSummary: 1, toolName: 2, description: 4, useCase: 8, label: 16, title: 32, name: 64 };
export const FIELD_BITS = 7;
export const FIELD_MASK = 2 ** FIELD_BITS - 1;

/** For each word, its documents in order: the document's position shifted left, with the fields in the low bits. */
export type WordIndex = Map<string, number[]>;

/** How many documents have the word. */
export const frequency = (index: WordIndex, word: string): number => index.get(word)?.length ?? 0;

export const isInField = (index: WordIndex, word: string, fields: number): boolean =>
  index.get(word)?.some((posting) => posting & fields) ?? false;

export function indexWords(documents: readonly SearchDocument[]): WordIndex {
  const postings = new Map<string, number[]>();

  function add(text: string, position: number, field: number): void {
    const posting = (position << FIELD_BITS) | field;
    for (const word of indexedWordsOf(text)) {
      const list = postings.get(word);
      if (!list) {
        postings.set(word, [posting]);
        continue;
      }
      const last = list[list.length - 1] as number;
      if (last >> FIELD_BITS === position) list[list.length - 1] = last | field;
      else list.push(posting);
    }
  }

  documents.forEach(({ name, display_name, description, use_cases, tags, categories, tools }, position) => {
    add(name, position, FIELD.name);
    add(display_name, position, FIELD.title);
    add(description, position, FIELD.description);
    if (use_cases) add(use_cases.join(" "), position, FIELD.useCase);
    add(tags.concat(categories).join(" "), position, FIELD.label);
    if (tools.length === 0) return;
    add(tools.map((tool) => tool[0]).join(" "), position, FIELD.toolName);
    add(tools.map((tool) => tool[1]).join(" "), position, FIELD.toolSummary);
  });
  return postings;
}
