import { html, raw } from "hono/html";
import { printable } from "../../src/findings/text.ts";
import type { Markup } from "./card.ts";

/**
 * Text between tags, and never in an attribute. `html` would also spend six bytes on each quote,
 * and configs and tool descriptions are full of them.
 */
export const between = (text: string): Markup => raw(text.replaceAll("&", "&amp;").replaceAll("<", "&lt;"));

/** A server's text between tags, with invisible characters spelt out. */
export const plainText = (text: string): Markup => between(printable(text));

/** Text between backticks is code. */
export function withCode(text: string): Markup {
  const pieces = printable(text).split(/`([^`]+)`/);
  return html`${pieces.map((piece, index) => (index % 2 ? html`<code>${piece}</code>` : piece))}`;
}
