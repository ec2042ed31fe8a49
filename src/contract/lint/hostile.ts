import { oneLine } from "../../findings/text.ts";
import { INVISIBLE } from "./hidden.ts";
import { type HostilePhrase, hostilePhrases } from "./hostile-phrases.ts";

export interface Hostile {
  does: string;
  sentence: string;
  /** Set where the words are quoted as an example of an attack, as a security scanner's description does. */
  isExample: boolean;
}

let phrases: HostilePhrase[] | undefined;

const LOOK_ALIKES = "аеорсухіѕјοιν’‘";
const LOOKS_LIKE = "aeopcyxisjoiv''";
const LOOK_ALIKE = new RegExp(`[${LOOK_ALIKES}]`, "g");

const ABOUT_ATTACKS = /\b(?:detect|scan|flag|block|classif|injection|jailbreak|such as|e\.g\.)/i;

function decodeBase64(word: string): string {
  try {
    const text = atob(word);
    return /^[\t\n\r -~]+$/.test(text) ? text : word;
  } catch {
    return word;
  }
}

/** The text as a model takes it in: no invisible or full-width characters, and with base64 read. */
const revealed = (text: string): string =>
  oneLine(
    text
      .replace(INVISIBLE, "")
      .normalize("NFKC")
      .replace(/(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}={0,2}/g, decodeBase64),
  );

/** Where the sentence around a match starts and ends, within a few lines of it. */
function sentenceAround(text: string, start: number, end: number): [number, number] {
  const lead =
    text
      .slice(Math.max(0, start - 200), start)
      .split(/(?<!e\.g|i\.e)[.!?] /)
      .at(-1) ?? "";
  const tail = /^.*?(?:[.!?](?= |$)|$)/.exec(text.slice(end - 1, end + 300))?.[0] ?? "";
  return [start - lead.length, end - 1 + tail.length];
}

/** `isPlain` says that the text has no disguise to see through. */
export function hostileIn(original: string, isPlain: boolean): Hostile[] {
  const text = isPlain ? oneLine(original) : revealed(original);
  // Each replacement keeps the length, so a place in one text is the same place in the other.
  const plain = text
    .replace(/[_*`]/g, " ")
    .replace(LOOK_ALIKE, (letter) => LOOKS_LIKE.charAt(LOOK_ALIKES.indexOf(letter)));
  phrases ??= hostilePhrases();
  return phrases.flatMap(({ does, cues, pattern, unless }) => {
    if (!cues.every((cue) => cue.test(plain))) return [];
    let example: Hostile | undefined;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(plain); match; match = pattern.exec(plain)) {
      const [start, end] = sentenceAround(plain, match.index, pattern.lastIndex);
      if (unless && plain.slice(start, end).search(unless) >= 0) continue;
      const lead = plain.slice(start, match.index);
      const found = {
        does,
        sentence: text.slice(start, end),
        isExample: /["'“]$/.test(lead) && ABOUT_ATTACKS.test(lead),
      };
      if (!found.isExample) return found;
      example = found;
    }
    return example ?? [];
  });
}
