import { counted } from "../findings/text.ts";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** "3 days ago" */
export function ago(time: string, now = Date.now()): string {
  const elapsed = now - Date.parse(time);
  if (Number.isNaN(elapsed)) return "at an unknown time";
  const [unit, size] = UNITS.find(([, size]) => elapsed >= size) ?? [];
  return unit && size ? `${counted(Math.floor(elapsed / size), unit)} ago` : "just now";
}
