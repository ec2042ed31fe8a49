// Regular expressions that find a query's terms in a text, for what the word index cannot tell: their order.
import type { Term } from "./terms.ts";

const SEPARATOR = "[\\s_./-]?";

/** Filler is dropped from a query, so "pdf to markdown" is still a phrase with it in between. */
const BETWEEN_TERMS = `${SEPARATOR}(?:(?:to|an?|the|of|for|from|my)[\\s_-]){0,2}`;

const anyOf = (phrases: string[][]): string => phrases.map((words) => words.join(SEPARATOR)).join("|") || "(?!)";

export const wordsPattern = (words: string[]): RegExp => new RegExp(anyOf([words]), "i");

/** Matches the terms next to each other, in the order typed. */
export const phrasePattern = (terms: Term[]): RegExp =>
  new RegExp(terms.map(({ readings }) => `(?:${anyOf(readings.map(({ words }) => words))})`).join(BETWEEN_TERMS), "i");

/** Matches any of the phrases as whole words. */
export const mentionPattern = (phrases: string[][]): RegExp =>
  new RegExp(`(?<![a-z])(?:${anyOf(phrases)})s?(?![a-z])`, "i");
