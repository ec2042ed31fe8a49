/**
 * Marks the place of a value that the user has yet to give, until it is known how the client writes it.
 * Its characters come through URL encoding unchanged.
 */
export const slot = (variable: string): string => `~slot!${variable}!~`;

const SLOT = /~slot!(\w+)!~/g;

export const slotsIn = (text: string): string[] =>
  text.includes("~") ? [...text.matchAll(SLOT)].map(([, variable = ""]) => variable) : [];

export const fillSlots = (text: string, write: (variable: string) => string): string =>
  text.replace(SLOT, (_, variable: string) => write(variable));

/** The variable, when the text is its slot and nothing else. */
export const soleSlot = (text: string): string | undefined => slotsIn(text).find((name) => slot(name) === text);
