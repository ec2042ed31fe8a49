import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";

const KEPT_CHARACTERS = 4000;

/** Drains streams, so that their writer never blocks, and gives the end of what they said, without colours. */
export function keepTail(...streams: Readable[]): () => string {
  let tail = "";
  let isCut = false;
  for (const stream of streams) {
    stream.setEncoding("utf8").on("data", (text: string) => {
      isCut ||= tail.length + text.length > KEPT_CHARACTERS;
      tail = (tail + text).slice(-KEPT_CHARACTERS);
    });
  }
  // Half of a secret would no longer be recognised as one, so a word that was cut is dropped.
  return () => stripVTControlCharacters(isCut ? tail.replace(/^\S*/, "…") : tail).trim();
}
