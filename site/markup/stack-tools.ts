// The stack builder's list of tools to tick, and the files that hold the choice.

import { html } from "hono/html";
import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { agentFileText } from "../../src/clients/snippet.ts";
import { counted, printable, withCommas } from "../../src/findings/text.ts";
import { getOwnProperty } from "../../src/formats/json-value.ts";
import type { AgentSelection } from "../../src/formats/types.ts";
import { isReadOnly } from "../../src/selection/rules.ts";
import type { DeniedTool } from "../../src/selection/tools.ts";
import type { Markup } from "./card.ts";
import { codeBlock } from "./code.ts";
import { href } from "./links.ts";

function serverTools({ entry, contract }: ServerDetails, denied: DeniedTool[]): Markup {
  const server = entry.name;
  const tools = contract?.tools ?? entry.tools;
  const off = new Set(denied.filter((one) => one.server === server).map(({ tool }) => tool));
  const tokensOf = (name: string) => getOwnProperty(contract?.tokens.tools, name) ?? 0;
  const tokens = [...off].reduce((left, name) => left - tokensOf(name), entry.token_cost ?? 0);
  const rows = tools.map(
    (tool) => html`<li><label><input type="checkbox" value="${tool.name}"${!off.has(tool.name) && " checked"}>\
<code>${printable(tool.name)}</code>${isReadOnly(tool, entry.tools) && html`<span class="chip fine">Read-only</span>`}\
${contract && html`<small>${counted(tokensOf(tool.name), "token")}</small>`}</label></li>`,
  );
  const keep = (what: string, label: string) =>
    html`<button type="button" class="button quiet" value="${what}">${label}</button>`;
  const canOnlyRead = tools.some((tool) => isReadOnly(tool, entry.tools));
  return html`<details name="tools" data-server="${server}"><summary><b>${printable(entry.display_name)}</b> \
<small>${tools.length - off.size} of ${counted(tools.length, "tool")}${contract && ` · ${withCommas(tokens)} tokens`}</small></summary>\
<p>${keep("all", "All")}${canOnlyRead && keep("read_only", "Read-only")}${keep("none", "None")}</p>\
<ul class="scroll short">${rows}</ul></details>`;
}

export function toolPicker(servers: ServerDetails[], denied: DeniedTool[]): Markup | undefined {
  const known = servers.filter(({ entry }) => entry.tools.length > 0);
  if (known.length === 0) return undefined;
  return html`<section id="tools"><h2>Keep only the tools that you need</h2>\
<div class="panel tool-picker">${known.map((details) => serverTools(details, denied))}</div></section>`;
}

const download = (text: string, label: string): Markup =>
  html`<a download="mcp_registry.json" href="data:application/json,${encodeURIComponent(`${text}\n`)}">${label}</a>`;

export function projectFile(selection: AgentSelection): Markup {
  const text = JSON.stringify(selection, null, 2);
  return html`<section id="project"><h2>For a project</h2>${codeBlock(html`<b>mcp_registry.json</b> in the project's folder`, text)}\
<p class="footnote">${download(text, "Download the project's file")}, <a href="${href(sitePaths.getCommand)}">get the command</a> and run <code>hive-mcp sync</code>. \
Then give your client <a href="${href(sitePaths.doc("hub"))}">the hub</a>, which offers only the tools that you kept.</p></section>`;
}

export function agentFile(names: string[]): Markup {
  const text = agentFileText(names);
  return html`<section id="agent"><h2>For an agent in Hive</h2>${codeBlock(html`<b>mcp_registry.json</b> in the agent's folder`, text)}\
<p class="footnote">${download(text, "Download mcp_registry.json")}</p></section>`;
}
