import { html } from "hono/html";
import { firstSentence, truncate, withCommas } from "../../src/findings/text.ts";
import type { Tool } from "../../src/formats/types.ts";
import type { Markup } from "./card.ts";
import { toolAnchor } from "./links.ts";
import { parameterList } from "./parameters.ts";
import { plainText } from "./text.ts";

/** A tool of a contract, or the summary of one that is not recorded. */
type Shown = Pick<Tool, "name" | "description"> & Partial<Pick<Tool, "inputSchema" | "annotations">>;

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
  return html`<div>${description && html`<p class="told">${plainText(description.trim())}</p>`}\
${tool.inputSchema && parameterList(tool.inputSchema)}<p class="footnote"><a href="#${id}">Link to this tool</a></p></div>`;
}

const DRIFT_LABELS = {
  removed: html`<span class="chip bad gone">Gone</span>`,
  changed: html`<span class="chip warn">Changed</span>`,
};

interface RowFacts {
  tokens?: number;
  /** How the last check found the tool to differ from this record. Its recorded hints then no longer hold. */
  drift?: keyof typeof DRIFT_LABELS;
  /** A withdrawn server's claims about its tools are not shown. */
  isWithdrawn?: boolean;
  /** The page that has the tool's description and parameters, when this row only links to them. */
  toolsPage?: string;
}

export function toolRow(tool: Shown, { tokens, drift, isWithdrawn, toolsPage }: RowFacts): Markup {
  const { name, description = "" } = tool;
  const id = toolAnchor(name);
  return html`<details class="tool" id="${id}"><summary><code>${plainText(name)}</code>${drift ? DRIFT_LABELS[drift] : !isWithdrawn && hintOf(tool)}\
${tokens !== undefined && html`<span class="count">${withCommas(tokens)} tokens</span>`}\
<span class="gist">${plainText(gistOf(description))}</span></summary>\
${toolsPage ? html`<div><a href="${toolsPage}#${id}" data-body>Its description and parameters</a></div>` : toolBody(tool, id)}</details>`;
}
