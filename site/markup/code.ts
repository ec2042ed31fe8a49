import { html } from "hono/html";
import type { Markup } from "./card.ts";

/** A block to copy. `heading` says where it goes. */
export const codeBlock = (heading: Markup | string, code: unknown): Markup =>
  html`<div class="code"><p><span>${heading}</span><copy-button></copy-button></p><pre tabindex="0">${code}</pre></div>`;
