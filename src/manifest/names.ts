/** The servers that Hive seeds itself. */
export const RESERVED_NAMES: readonly string[] = ["hive_tools", "terminal-tools", "chart-tools", "memory-tools"];

export const toKebabCase = (text: string): string =>
  text
    .replace(/([a-z0-9])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");

const FILLER = /\b(?:mcp|server|official)\b|-/g;
const READS_AS: Record<string, string> = { 0: "o", 1: "l", i: "l", 3: "e", 5: "s", rn: "m", vv: "w" };

/** A key that is equal for names that look alike, such as `playwright`, `p1aywright` and `playwright-mcp`. */
export const glanceOf = (name: string): string =>
  (name.replace(FILLER, "") || name).replace(/[0135i]|rn|vv/g, (letters) => READS_AS[letters] ?? letters);

/** A shorter name is one typo away from many honest names, so it is not checked. */
const SLIP_MIN_LENGTH = 6;

/** Whether one letter added, dropped, replaced or swapped with the next turns one name into the other. */
export function isOneSlipApart(a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > 1 || Math.min(a.length, b.length) < SLIP_MIN_LENGTH) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const restMatches = (skipA: number, skipB: number) => a.slice(at + skipA) === b.slice(at + skipB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && restMatches(2, 2);
  return restMatches(1, 1) || restMatches(1, 0) || restMatches(0, 1) || isSwap;
}
