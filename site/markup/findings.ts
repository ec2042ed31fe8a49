import { html } from "hono/html";
import type { Finding } from "../../src/findings/finding.ts";
import { explanationOf } from "../../src/findings/print.ts";
import { printable } from "../../src/findings/text.ts";
import type { Markup } from "./card.ts";

function excerptOf({ excerpt }: Finding): Markup | undefined {
  if (!excerpt) return undefined;
  const { text, start, length } = excerpt;
  const [before, fault, after] = [text.slice(0, start), text.slice(start, start + length), text.slice(start + length)];
  return html`<pre>${printable(before.trimStart())}<mark>${printable(fault)}</mark>${printable(after)}</pre>`;
}

/** With a line, the finding has a button that carries its place. */
export function findingItem(finding: Finding): Markup {
  const { severity, code, line, column = 1, detail, fix } = finding;
  return html`<li class="finding"><p><span class="chip ${severity === "error" ? "bad" : "warn"}">${severity}</span><code>${code}</code>\
${line !== undefined && html`<button type="button" class="link" data-line="${line}" data-column="${column}">Line ${line}</button>`}</p>\
${excerptOf(finding)}<p>${printable(explanationOf(finding))}</p>${detail && html`<pre>${printable(detail)}</pre>`}\
<p class="muted"><b>Fix:</b> ${printable(fix)}</p></li>`;
}
