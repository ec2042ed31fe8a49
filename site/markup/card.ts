// Markup that both the build and the browser produce. `html` escapes every value.
import { html } from "hono/html";
import { HEALTH_WORDS } from "../../src/catalog/site/health-words.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { counted, printable, truncate } from "../../src/findings/text.ts";
import type { HealthState } from "../../src/formats/types.ts";
import { NEED_LABELS } from "../../src/launch/needs.ts";
import type { SearchDocument } from "../../src/search/documents.ts";
import { href, toolAnchor } from "./links.ts";
import { monogram, RUNTIME_LABELS, roughly, TIERS } from "./words.ts";

/** A boxed string. Give `set:html` its `String()`, or Astro takes it for a list and renders each character by itself. */
export type Markup = ReturnType<typeof html>;

/** A cell is full of honey only when its server passes. */
export const cell = (title: string, state: HealthState | "skill"): Markup =>
  html`<span class="cell ${state}" aria-hidden="true">${monogram(title)}</span>`;

export const stateLabel = (state: HealthState): Markup =>
  html`<span class="state ${state}">${HEALTH_WORDS[state].label}</span>`;

export function factsOf({ kind, tools, token_cost, runtime, needs = "nothing" }: SearchDocument): string[] {
  if (kind === "skill") return ["Skill", runtime === "other" ? "Instructions" : (RUNTIME_LABELS[runtime] ?? runtime)];
  return [
    tools.length > 0 && counted(tools.length, "tool"),
    token_cost && `${roughly(token_cost)} tokens`,
    runtime !== "other" && RUNTIME_LABELS[runtime],
    NEED_LABELS[needs],
  ].filter((fact) => typeof fact === "string");
}

export function card(document: SearchDocument, matchedTool?: string): Markup {
  const { kind, name, display_name, description, health, tier, deprecated, withdrawn } = document;
  const page = href(sitePaths[kind](name));
  const flag = deprecated
    ? html`<span class="chip ${withdrawn ? "bad" : "warn"}">${withdrawn ? "Withdrawn" : "Deprecated"}</span>`
    : tier && tier !== "community" && html`<span class="chip honey">${TIERS[tier].label}</span>`;
  const match =
    matchedTool !== undefined &&
    html`<p class="match">Tool <a href="${page}#${toolAnchor(matchedTool)}"><code>${printable(matchedTool)}</code></a></p>`;
  return html`<li class="card">${cell(display_name, health ?? "skill")}\
<div class="title"><h3><a href="${page}">${printable(display_name)}</a></h3><code>${name}</code></div>${flag}\
<p class="about">${printable(truncate(description, 200))}</p>${match}\
<p class="facts">${health && stateLabel(health)}${factsOf(document).map((fact) => html`<span>${fact}</span>`)}</p></li>`;
}

export const cards = (documents: SearchDocument[]): string => documents.map((document) => card(document)).join("");
