import type { JsonPath } from "../findings/finding.ts";

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export function parseOrUndefined(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads an object's own property. Use it for an untrusted key, which may be `constructor` or `__proto__`. */
export const getOwnProperty = <T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

export function mapValues<T, U>(record: Readonly<Record<string, T>>, change: (value: T, key: string) => U) {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
}

/** Calls `visit` for every string in a value. The path is reused: copy it to keep it. */
export function eachString(value: unknown, visit: (text: string, path: JsonPath) => void, path: JsonPath = []): void {
  if (typeof value === "string") visit(value, path);
  else if (typeof value === "object" && value !== null) {
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      path.push(key);
      eachString((value as Record<string, unknown>)[key], visit, path);
      path.pop();
    }
  }
}

/** The number of keys in a value at every depth, or undefined when it is nested deeper than `levels`. */
export function countKeys(value: unknown, levels: number): number | undefined {
  if (typeof value !== "object" || value === null) return 0;
  if (levels === 0) return undefined;
  let keys = 0;
  if (Array.isArray(value)) for (const child of value) keys += countKeys(child, levels - 1) ?? Number.NaN;
  else for (const key in value) keys += 1 + (countKeys(value[key as keyof object], levels - 1) ?? Number.NaN);
  return Number.isNaN(keys) ? undefined : keys;
}

/** `credentials[0].env_var` */
export const pathText = (path: JsonPath): string =>
  path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");

/** The layout of every JSON file that people read and review. */
export const toJsonText = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** A time in UTC to the second, as every stored time is written. */
export const timestamp = (time: Date): string => time.toISOString().replace(/\.\d+Z$/, "Z");

export const valueAt = (root: unknown, path: JsonPath): unknown =>
  path.reduce((value, step) => (value as Record<string | number, unknown> | null | undefined)?.[step], root);
