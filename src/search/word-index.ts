import type { SearchDocument } from "./documents.ts";
import { indexedWordsOf } from "./words.ts";

/** The fields in which a word stands, as bits. */
export const FIELD = { toolSummary: 1, toolName: 2, description: 4, label: 8, title: 16, name: 32 };
export const FIELD_BITS = 6;
export const FIELD_MASK = 2 ** FIELD_BITS - 1;

export interface WordIndex {
  /** For each word, its documents in order: the document's position shifted left, with the fields in the low bits. */
  postings: Map<string, number[]>;
  /** Every word, by its first character. */
  byInitial: Map<string, string[]>;
}

export type Postings = [word: string, documents: number[]][];

export function wordIndexOf(postings: Postings): WordIndex {
  const byInitial = new Map<string, string[]>();
  for (const [word] of postings) if (!byInitial.get(word.charAt(0))?.push(word)) byInitial.set(word.charAt(0), [word]);
  return { postings: new Map(postings), byInitial };
}

export function gatherPostings(documents: readonly SearchDocument[]): Postings {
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

  documents.forEach(({ name, display_name, description, tags, categories, tools }, position) => {
    add(name, position, FIELD.name);
    add(display_name, position, FIELD.title);
    add(description, position, FIELD.description);
    add(tags.concat(categories).join(" "), position, FIELD.label);
    if (tools.length === 0) return;
    add(tools.map((tool) => tool[0]).join(" "), position, FIELD.toolName);
    add(tools.map((tool) => tool[1]).join(" "), position, FIELD.toolSummary);
  });
  return [...postings];
}
