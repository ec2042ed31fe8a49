import { counted } from "../findings/text.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../formats/time.ts";

const UNITS = [
  ["day", DAY_MS],
  ["hour", HOUR_MS],
  ["minute", MINUTE_MS],
] as const;

/** "3 days ago" */
export function ago(time: string, now = Date.now()): string {
  const elapsed = now - Date.parse(time);
  if (Number.isNaN(elapsed)) return "at an unknown time";
  const [unit, size] = UNITS.find(([, size]) => elapsed >= size) ?? [];
  return unit && size ? `${counted(Math.floor(elapsed / size), unit)} ago` : "just now";
}
