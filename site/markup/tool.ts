import { html } from "hono/html";
import { type Parameter, toolParameters } from "../../src/contract/parameters.ts";
import { firstSentence, printable, truncate, withCommas } from "../../src/findings/text.ts";
import type { Tool } from "../../src/formats/types.ts";
import type { Markup } from "./card.ts";
import { toolAnchor } from "./links.ts";
import { between } from "./text.ts";

const VALUES_SHOWN = 30;

/** A tool of a contract, or the summary of one that is not recorded. */
type Shown = Pick<Tool, "name" | "description"> & Partial<Pick<Tool, "inputSchema" | "annotations">>;

const told = (text: string): Markup => between(printable(text));

/** Rows are the bulk of the site, so they leave out the end tags that HTML does not need. */
function parameterRow({ name, type, required, default: preset, values, description = "" }: Parameter): Markup {
  const choices = values && `${values.slice(0, VALUES_SHOWN).join(", ")}${values.length > VALUES_SHOWN ? ", …" : ""}`;
  return html`<tr><th><code>${told(name)}</code>${required && html`<small class="caution">required</small>`}\
<td>${type}<td>${told(description)}${choices && html`<small>One of ${told(choices)}</small>`}\
${preset !== undefined && html`<small>Default ${told(truncate(preset, 300))}</small>`}`;
}

export function parameterTable(parameters: Parameter[]): Markup {
  const rows = parameters.map(parameterRow);
  if (rows.length === 0) return html`<p class="muted">It names no parameters.</p>`;
  return html`<div class="scroll parameters" tabindex="0"><table><thead><tr><th>Name<th>Type<th>Description<tbody>${rows}</table></div>`;
}

/** Only what the server says outright. The protocol ignores `destructiveHint` on a read-only tool. */
function hintOf({ annotations }: Shown): Markup | false {
  if (annotations?.readOnlyHint === true) return html`<span class="chip fine">Read-only</span>`;
  return annotations?.destructiveHint === true && html`<span class="chip bad">Destructive</span>`;
}

/** A longer list would take a page's first view past 100 KB, so its descriptions and parameters get a page of their own. */
export const hasToolsPage = ({ token_cost = 0 }: { token_cost?: number }): boolean => token_cost > 50_000;

/** Many descriptions end their first sentence with a line break alone. */
const gistOf = (description: string): string =>
  truncate(
    firstSentence(
      description
        .trimStart()
        .slice(0, 400)
        .replace(/\n[A-Z].*/s, ""),
    ),
    140,
  );

function toolBody(tool: Shown, id: string): Markup {
  const { description } = tool;
  return html`<div>${description && html`<p class="told">${told(description.trim())}</p>`}\
${tool.inputSchema && parameterTable(toolParameters(tool))}<p class="footnote"><a href="#${id}">Link to this tool</a></p></div>`;
}

/** With `elsewhere`, the row links to that page for all but its summary. */
export function toolRow(tool: Shown, tokens: number | undefined, elsewhere?: string): Markup {
  const { name, description = "" } = tool;
  const id = toolAnchor(name);
  return html`<details class="tool" id="${id}"><summary><code>${told(name)}</code>${hintOf(tool)}\
${tokens !== undefined && html`<span class="count">${withCommas(tokens)} tokens</span>`}\
<span class="gist">${told(gistOf(description))}</span></summary>\
${elsewhere ? html`<div><a href="${elsewhere}#${id}" data-body>Its description and parameters</a></div>` : toolBody(tool, id)}</details>`;
}
