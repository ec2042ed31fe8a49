import { html } from "hono/html";
import { HEALTH_WORDS } from "../../src/catalog/site/health-words.ts";
import { counted, listed } from "../../src/findings/text.ts";
import { dayNumber } from "../../src/formats/time.ts";
import type { HealthRun } from "../../src/formats/types.ts";
import { HEALTH_STATES } from "../../src/search/filters.ts";
import type { Markup } from "./card.ts";

export const STRIP_DAYS = 90;

/** A bar for each of the days up to `asOf`. A day that did not pass is shorter too, for those who see no colour. */
export function healthStrip(runs: HealthRun[], asOf: string | undefined): Markup {
  const bars = runs
    .map(({ at, state }) => ({ state, day: STRIP_DAYS - 1 - (dayNumber(asOf ?? at) - dayNumber(at)) }))
    .filter(({ day, state }) => day >= 0 && state !== "unchecked");
  const groups = HEALTH_STATES.map((state) => ({ state, days: bars.filter((bar) => bar.state === state) })).filter(
    ({ days }) => days.length > 0,
  );
  const told = groups.map(
    ({ state, days }) => `${HEALTH_WORDS[state].label.toLowerCase()} on ${counted(days.length, "day")}`,
  );
  const paths = groups.map(({ state, days }) => {
    const top = state === "passing" ? 0 : 4;
    return html`<path class="${state}" d="${days.map(({ day }) => `M${day * 4} ${top}h3V10h-3z`).join("")}"/>`;
  });
  return html`<svg class="strip" viewBox="0 0 ${STRIP_DAYS * 4 - 1} 10" preserveAspectRatio="none" role="img" \
aria-label="The last ${STRIP_DAYS} days: ${listed(told) || "no checks"}"><line y1="5" y2="5" x2="${STRIP_DAYS * 4}"/>${paths}</svg>`;
}
