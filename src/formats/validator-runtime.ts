// What Ajv's generated validators call.
import { fullFormats } from "ajv-formats/dist/formats.js";

export const formats = fullFormats;
export const equal = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** The length in code points, as JSON Schema counts it. */
export const ucs2length = (text: string): number => text.length - (text.match(/[\ud800-\udbff]/g)?.length ?? 0);
