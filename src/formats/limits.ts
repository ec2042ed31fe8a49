import { error, type Finding } from "../findings/finding.ts";
import { withCommas } from "../findings/text.ts";

export const MEGABYTE = 1024 * 1024;

/** The limits that a schema cannot state. */
export const LIMITS = {
  manifestBytes: 2 * MEGABYTE,
  toolListBytes: 16 * MEGABYTE,
  /** Larger than `toolListBytes`, because a file is indented. */
  toolFileBytes: 64 * MEGABYTE,
  lockBytes: 8 * MEGABYTE,
  indexBytes: 256 * MEGABYTE,
  tools: 2000,
  nesting: 64,
};

export function tooLarge(subject: string, bytes: number, limit: number): Finding {
  return error("LIMIT_EXCEEDED", {
    what: `${subject} is ${withCommas(bytes)} bytes, and the limit is ${withCommas(limit)} (${limit / MEGABYTE} MB)`,
    why: "Larger input is refused before it is read.",
    fix: "Make it smaller, or check that it is the right file.",
  });
}
