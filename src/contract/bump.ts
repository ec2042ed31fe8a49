import type { Bump } from "../formats/types.ts";

const BUMPS: readonly Bump[] = ["none", "patch", "minor", "major"];

/** Negative when `a` is the smaller step. */
export const compareBumps = (a: Bump, b: Bump): number => BUMPS.indexOf(a) - BUMPS.indexOf(b);

export const highestBump = (bumps: readonly Bump[]): Bump =>
  bumps.reduce((highest, bump) => (compareBumps(bump, highest) > 0 ? bump : highest), "none");
