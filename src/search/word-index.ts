import type { SearchDocument } from "./documents.ts";
import { indexedTextOf } from "./words.ts";

/** The fields in which a word stands, as bits. */
export const FIELD = { toolSummary: 1, toolName: 2, description: 4, useCase: 8, label: 16, title: 32, name: 64 };
export const FIELD_BITS = 7;
export const FIELD_MASK = 2 ** FIELD_BITS - 1;

/** Every field of every document, one after another, in lower case. It is plain data, so that it can be kept. */
export interface JoinedText {
  text: string;
  /** Where each field ends in the text. */
  ends: Uint32Array;
  /** Each field's posting: its document's position shifted left, with the field in the low bits. */
  postings: Uint32Array;
}

export function joinText(documents: readonly SearchDocument[]): JoinedText {
  const texts: string[] = [];
  const ends: number[] = [];
  const postings: number[] = [];
  let end = 0;

  function add(written: string, position: number, field: number): void {
    if (!written) return;
    const text = indexedTextOf(written);
    end += text.length + 1;
    texts.push(text);
    ends.push(end);
    postings.push((position << FIELD_BITS) | field);
  }

  documents.forEach(({ name, display_name, description, use_cases = [], tags, categories, tools }, position) => {
    add(name, position, FIELD.name);
    add(display_name, position, FIELD.title);
    add(description, position, FIELD.description);
    add(use_cases.join(" "), position, FIELD.useCase);
    add(tags.concat(categories).join(" "), position, FIELD.label);
    if (tools.length === 0) return;
    add(tools.map((tool) => tool[0]).join(" "), position, FIELD.toolName);
    add(tools.map((tool) => tool[1]).join(" "), position, FIELD.toolSummary);
  });
  return { text: texts.join(" ").toLowerCase(), ends: new Uint32Array(ends), postings: new Uint32Array(postings) };
}

/** In the joined text, anything outside ASCII is part of a word. */
export const LETTER = "[a-z0-9\\x80-\\uffff]";

/** For each word, one posting for each of its documents, in order, with all the fields that have the word. */
type PostingsByWord = Map<string, number[]>;

/**
 * Finds the documents that have a word. Words are indexed by their first letters, when a query first needs them:
 * indexing them all would take a third of a command's time.
 */
export class WordIndex {
  readonly #joined: JoinedText;
  readonly #byPrefix = new Map<string, PostingsByWord>();

  constructor(joined: JoinedText) {
    this.#joined = joined;
  }

  postingsOf(word: string): number[] {
    return (word && this.#groupOf(word).get(word)) || [];
  }

  /** How many documents have the word. */
  frequency(word: string): number {
    return this.postingsOf(word).length;
  }

  isInField(word: string, fields: number): boolean {
    return this.postingsOf(word).some((posting) => posting & fields);
  }

  wordsStartingWith(prefix: string): string[] {
    return [...this.#groupOf(prefix).keys()].filter((word) => word.startsWith(prefix));
  }

  /** The words that match a regular expression from their start to their end. */
  wordsMatching(pattern: string): string[] {
    return [...this.#scan(`(?:${pattern})(?!${LETTER})`).keys()];
  }

  #groupOf(word: string): PostingsByWord {
    const prefix = word.slice(0, 2);
    const known = this.#byPrefix.get(prefix) ?? this.#byPrefix.get(word.charAt(0));
    if (known) return known;
    // A word holds only letters and digits, so it needs no escaping.
    const group = this.#scan(`${prefix}${LETTER}*`);
    this.#byPrefix.set(prefix, group);
    return group;
  }

  #scan(pattern: string): PostingsByWord {
    const { text, ends, postings } = this.#joined;
    const found: PostingsByWord = new Map();
    let field = 0;
    for (const { 0: word, index } of text.matchAll(new RegExp(`(?<!${LETTER})${pattern}`, "g"))) {
      while ((ends[field] as number) <= index) field++;
      const posting = postings[field] as number;
      const list = found.get(word);
      const last = list?.at(-1) ?? 0;
      if (!list) found.set(word, [posting]);
      else if (last >> FIELD_BITS === posting >> FIELD_BITS) list[list.length - 1] = last | posting;
      else list.push(posting);
    }
    return found;
  }
}
