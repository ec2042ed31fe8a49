import { html } from "hono/html";
import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { printable } from "../../src/findings/text.ts";
import { cell, type Markup } from "./card.ts";
import { COMPARISON_ROWS, type ComparisonRow } from "./comparison-rows.ts";
import { href } from "./links.ts";

/** A chosen name, with its server or the reason why there is none to show. */
export interface Column {
  name: string;
  details?: ServerDetails;
  note?: string;
}

function heading({ name, details, note }: Column): Markup {
  const title = printable(details?.entry.display_name ?? name);
  return html`<th scope="col"><div>${cell(details ? title : "?", details?.entry.health.state ?? "unchecked")}\
<p>${details ? html`<a href="${href(sitePaths.server(name))}">${title}</a>` : title}<small>${note ?? name}</small></p>\
<button type="button" class="icon" data-remove="${name}" aria-label="Remove ${printable(name)}">×</button></div></th>`;
}

export function comparisonTable(columns: Column[]): Markup {
  if (columns.length === 0) return html`<p class="empty">Add two or more servers to see them side by side.</p>`;
  const servers = columns.flatMap(({ details }) => details ?? []);
  const row = ({ label, cell, holdsWhenWithdrawn }: ComparisonRow) => {
    const cells = columns.map(({ details }) => {
      const isShown = details && (holdsWhenWithdrawn || !details.entry.withdrawn);
      return html`<td>${isShown ? cell(details, servers) : "–"}</td>`;
    });
    return html`<tr><th scope="row"><span>${label}</span></th>${cells}</tr>`;
  };
  return html`${columns.length > 2 && html`<p class="footnote scroll-hint">Scroll sideways to see all ${columns.length}.</p>`}\
<div class="panel scroll comparison" tabindex="0" role="region" aria-label="The comparison"><table>\
<thead><tr><td></td>${columns.map(heading)}</tr></thead><tbody>${COMPARISON_ROWS.map(row)}</tbody></table></div>`;
}
