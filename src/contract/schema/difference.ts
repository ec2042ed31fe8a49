import type { Shape } from "./reader.ts";

/** For arguments, the new schema must allow all that the old did. For a result it is the other way round. */
export type Side = "input" | "output";

export type Effect =
  | "narrowed"
  | "widened"
  | "added"
  /** Breaks a caller on either side, or cannot be shown not to. */
  | "broken"
  /** Matters only to a caller that strays from the declared properties. */
  | "tidied"
  | "reworded";

/** What happened, said of a subject that the path names. */
export interface Fact {
  effect: Effect;
  /** Follows the subject: "is now required". */
  text: string;
  before?: string;
  after?: string;
}

export interface Difference {
  /** Property names after a dot, and items in brackets: `.filters[].name`. */
  path: string;
  fact: Fact;
}

export interface Comparison {
  side: Side;
  compare(before: Shape, after: Shape): Difference[];
}

export const difference = (effect: Effect, text: string, wording?: Pick<Fact, "before" | "after">): Difference => ({
  path: "",
  fact: { effect, text, ...wording },
});

export const CANNOT_PROVE = "cannot prove that this is harmless, so it counts as breaking";
export const unproven = (text: string): Difference => difference("broken", `${text} (${CANNOT_PROVE})`);

export const under = (step: string, differences: Difference[]): Difference[] =>
  differences.map(({ path, fact }) => ({ path: step + path, fact }));

export const breaks = ({ fact: { effect } }: Difference, side: Side): boolean =>
  effect === "broken" || effect === (side === "input" ? "narrowed" : "widened");

export const isStructural = ({ fact }: Difference): boolean => fact.effect !== "reworded";

export const verbFor = (side: Side): string => (side === "input" ? "accepts" : "returns");
