import type { HealthState, IndexEntry } from "../../formats/types.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import { HEALTH_WORDS } from "./health-words.ts";

const COLOURS: Record<HealthState, string> = {
  passing: "#1f7a3d",
  drifted: "#b04a00",
  auth_required: "#2a5fc0",
  failing: "#c0262d",
  unchecked: "#6b6558",
};

const LABEL = "hive mcp";
const LABEL_WIDTH = 78;
/** The text is stretched to its box, so a rough width does for any font. */
const LETTER_WIDTH = 6.2;

/** A badge holds none of the entry's own text. */
export function healthBadge(entry: Pick<IndexEntry, "health" | "withdrawn" | "advisories">): string {
  const { health } = entry;
  const withdrawn = withdrawalOf(entry);
  const state = withdrawn ? "withdrawn" : HEALTH_WORDS[health.state].label.toLowerCase();
  const textWidth = Math.round(state.length * LETTER_WIDTH);
  const width = LABEL_WIDTH + textWidth + 14;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img" aria-label="${LABEL}: ${state}">\
<title>${LABEL}: ${state}</title>\
<rect width="${width}" height="20" rx="3" fill="${COLOURS[withdrawn ? "failing" : health.state]}"/>\
<path d="M3 0h${LABEL_WIDTH - 3}v20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#262116"/>\
<path d="m11 4 5.2 3v6L11 16l-5.2-3V7z" fill="#f7b924"/>\
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">\
<text x="21" y="14" textLength="51">${LABEL}</text>\
<text x="${LABEL_WIDTH + 7}" y="14" textLength="${textWidth}">${state}</text></g></svg>
`;
}
