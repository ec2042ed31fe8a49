import { html } from "hono/html";
import type { Markup } from "./card.ts";

export const PAGE_SIZE = 36;

/** Links to the first, the last and the nearby pages. */
export function pager(current: number, last: number, linkTo: (page: number) => string): Markup | "" {
  if (last < 2) return "";
  const shown = [...new Set([1, current - 1, current, current + 1, last])].filter((page) => page >= 1 && page <= last);
  const numbers = shown.map((page, index) => [
    page - (shown[index - 1] ?? 0) > 1 && html`<span aria-hidden="true">…</span>`,
    html`<a href="${linkTo(page)}" aria-label="Page ${page}" aria-current="${page === current ? "page" : "false"}">${page}</a>`,
  ]);
  return html`<nav class="pager" aria-label="Pages">\
${current > 1 && html`<a href="${linkTo(current - 1)}" rel="prev">Previous</a>`}${numbers}\
${current < last && html`<a href="${linkTo(current + 1)}" rel="next">Next</a>`}</nav>`;
}
