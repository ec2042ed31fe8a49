import { didYouMean, nearest, sameWord } from "../../findings/did-you-mean.ts";
import { error, type Finding } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import type { Taxonomy } from "../../formats/types.ts";
import { parseTrigger, TRIGGER_FORMS } from "../triggers.ts";
import type { Rule } from "./rule.ts";

/** The known word that is another spelling or a synonym of this one. */
function equivalentOf(word: string, known: string[], { synonyms = [] }: Taxonomy): string | undefined {
  const spellings = [
    word,
    ...(synonyms.find((group) => sameWord(word, group)) ?? []),
    `${word}s`,
    word.replace(/s$/, ""),
  ];
  return spellings.map((spelling) => sameWord(spelling, known)).find(Boolean);
}

export function unknownWords(field: "tags" | "categories", words: string[], taxonomy: Taxonomy): Finding[] {
  const vocabulary = taxonomy[field] ?? {};
  const noun = field === "tags" ? "tag" : "category";
  return words.flatMap((word, index) => {
    if (Object.hasOwn(vocabulary, word)) return [];
    const known = Object.keys(vocabulary);
    const equivalent = equivalentOf(word, known, taxonomy);
    const closest = equivalent ?? nearest(word, known);
    const otherField = field === "tags" ? "categories" : "tags";
    const guess = Object.hasOwn(taxonomy[otherField] ?? {}, word)
      ? `It belongs under "${otherField}". `
      : closest && `Did you mean "${closest}"? `;
    return error(field === "tags" ? "MANIFEST_UNKNOWN_TAG" : "MANIFEST_UNKNOWN_CATEGORY", {
      at: [field, index],
      what: `${quoted(word)} is not a known ${noun}`,
      why: "One word for one thing keeps filters and selections complete.",
      fix: `${guess ?? ""}To propose a new ${noun}, add it to ${layout.taxonomy} in the same pull request.`,
      ...(equivalent && { autofix: { set: equivalent } }),
    });
  });
}

export const tagsAreKnown: Rule = ({ tags = [] }, { taxonomy }) =>
  taxonomy ? unknownWords("tags", tags, taxonomy) : [];

export const categoriesAreKnown: Rule = ({ categories = [] }, { taxonomy }) =>
  taxonomy ? unknownWords("categories", categories, taxonomy) : [];

export const triggersAreKnown: Rule = ({ triggers = [] }) =>
  triggers.flatMap((trigger, index) => {
    if (parseTrigger(trigger)) return [];
    return error("MANIFEST_UNKNOWN_TRIGGER", {
      at: ["triggers", index],
      what: `${quoted(trigger)} is not a known trigger`,
      why: "It would never be true. Triggers have no negation and no operators.",
      fix: didYouMean(trigger, TRIGGER_FORMS) ?? `Use ${listed(TRIGGER_FORMS, "or")}.`,
    });
  });
