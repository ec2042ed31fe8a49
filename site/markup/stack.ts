import { html, raw } from "hono/html";
import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { HEALTH_WORDS } from "../../src/catalog/site/health-words.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { agentFileText } from "../../src/clients/snippet.ts";
import { counted, listed, printable, withCommas } from "../../src/findings/text.ts";
import { own } from "../../src/formats/json-value.ts";
import type { IndexEntry } from "../../src/formats/types.ts";
import { isRequired, isSecret } from "../../src/launch/credentials.ts";
import { type ShadowedTool, selectServers } from "../../src/selection/select.ts";
import { cell, type Markup } from "./card.ts";
import { codeBlock } from "./code.ts";
import { installPanels } from "./install.ts";
import { href } from "./links.ts";
import { commandHere } from "./own-index.ts";
import { percent, roughly } from "./words.ts";

/** A chosen name, with its server or the reason why there is none. */
export type Member = { name: string; details: ServerDetails } | { name: string; details?: undefined; fault: string };

const CONTEXT_WINDOW = 200_000;

export function memberRow(member: Member, index: number): Markup {
  const { name } = member;
  const raise =
    index > 0 && html`<button type="button" class="icon" data-raise="${name}" aria-label="Move ${name} up">↑</button>`;
  const buttons = html`${raise}<button type="button" class="icon" data-remove="${name}" aria-label="Remove ${name}">×</button>`;
  if (!member.details) {
    return html`<li>${cell("?", "unchecked")}<div><b>${printable(name)}</b><small class="caution">${member.fault}</small></div>${buttons}</li>`;
  }
  const { display_name, health, tools, token_cost, withdrawn, deprecated } = member.details.entry;
  const facts = [
    tools.length > 0 ? counted(tools.length, "tool") : "Tools not known",
    token_cost !== undefined && `${roughly(token_cost)} tokens`,
  ];
  const caution = withdrawn
    ? "Withdrawn, and left out"
    : deprecated
      ? "Deprecated"
      : health.state !== "passing" && HEALTH_WORDS[health.state].label;
  return html`<li>${cell(display_name, health.state)}<div><a href="${href(sitePaths.server(name))}">${printable(display_name)}</a>\
<small>${facts.filter(Boolean).join(" · ")}${caution && html` · <span class="caution">${caution}</span>`}</small></div>${buttons}</li>`;
}

function collisions(shadowed: ShadowedTool[], unlisted: string[]): Markup {
  if (shadowed.length === 0) {
    return unlisted.length > 0
      ? html`<p class="muted">No known tools share a name, but those of ${listed(unlisted)} are not known.</p>`
      : html`<p class="fine">No two tools share a name.</p>`;
  }
  const rows = shadowed.map(
    ({ name, winner, server }) =>
      html`<tr><th scope="row"><code>${printable(name)}</code></th><td>${winner}</td><td>${server}</td></tr>`,
  );
  return html`<div class="panel scroll short" tabindex="0"><table><thead><tr><th>Tool</th><th>Wins</th><th>Hidden</th></tr></thead><tbody>${rows}</tbody></table></div>\
<p class="footnote">In Hive and in the hub, the earlier server keeps the name, and the totals leave the hidden tool out. Move a server up to let it win.</p>`;
}

function credentials(entries: IndexEntry[]): Markup[] {
  return entries.flatMap(({ name, auth, credentials = [] }) => [
    ...(auth ? [html`<dt>Browser sign-in</dt><dd>When it first connects<small>${name}</small></dd>`] : []),
    ...credentials.filter(isRequired).map(
      (credential) => html`<dt><code>${credential.env_var}</code></dt><dd>${printable(credential.description)}\
${credential.help_url && html` <a href="${credential.help_url}" rel="nofollow ugc">Get one</a>`}<small>${name}${isSecret(credential) && " · secret"}</small></dd>`,
    ),
  ]);
}

/** What the servers come to together, by the rules that Hive and the hub select with. */
export function stackReport(chosen: ServerDetails[], tabs: { client?: string; system?: string }): Markup {
  const offered = chosen.filter(({ entry }) => !entry.withdrawn);
  if (offered.length === 0) {
    return html`<div class="empty"><h2>Your stack is empty</h2><p>Find a server, or start from a pack. Its tools, tokens and config appear here.</p></div>`;
  }
  const entries = offered.map(({ entry }) => entry);
  const names = entries.map(({ name }) => name);
  const { selected, shadowed } = selectServers({ include: names }, entries);
  const tools = selected.reduce((sum, { tools }) => sum + tools.length, 0);
  const tokensOf = ({ server, tool }: ShadowedTool) =>
    own(offered[names.indexOf(server)]?.contract?.tokens.tools, tool) ?? 0;
  const tokens =
    entries.reduce((sum, { token_cost = 0 }) => sum + token_cost, 0) -
    shadowed.reduce((sum, tool) => sum + tokensOf(tool), 0);
  const unmeasured = entries.filter(({ token_cost }) => token_cost === undefined).map(({ name }) => name);
  const unlisted = unmeasured.filter((name) => entries[names.indexOf(name)]?.tools.length === 0);
  const isAtLeast: Record<string, boolean> = { Tools: unlisted.length > 0, Tokens: unmeasured.length > 0 };
  const needed = credentials(entries);
  const agentFile = agentFileText(names);
  const totals = {
    Servers: names.length,
    Tools: tools,
    Tokens: tokens,
    Collisions: shadowed.length,
    Credentials: needed.length,
  };

  return html`<section><h2>Totals</h2><div class="panel"><dl class="totals">\
${Object.entries(totals).map(([label, count]) => html`<div><dt>${label}</dt><dd>${withCommas(count)}${isAtLeast[label] && "+"}</dd></div>`)}</dl>\
<meter value="${tokens}" max="${CONTEXT_WINDOW}" aria-label="Share of the context window"></meter>\
<p class="footnote">The tool lists take ${tokens > 0 && tokens < CONTEXT_WINDOW / 100 ? "under 1%" : percent(tokens / CONTEXT_WINDOW)} of a window of ${withCommas(CONTEXT_WINDOW)} tokens.\
${unmeasured.length > 0 && ` That leaves out ${listed(unmeasured)}, with no recorded tools.`}</p></div></section>\
<section id="collisions"><h2>Tool names</h2>${collisions(shadowed, unlisted)}</section>\
<section id="credentials"><h2>Credentials</h2>${needed.length > 0 ? html`<dl class="panel ledger wide">${needed}</dl>` : html`<p class="fine">None is needed.</p>`}</section>\
<section id="config"><h2>One config</h2><client-tabs class="panel"${tabs.client && html` data-chosen="${tabs.client}"`}${tabs.system && html` data-system="${tabs.system}"`}>${raw(installPanels(entries))}</client-tabs>\
<p class="footnote">A pasted config gets no updates and no drift protection. For both, <a href="${href(sitePaths.getCommand)}">get the command</a>, run <code>${commandHere(`install ${names.join(" ")}`)}</code>, and use <a href="${href(sitePaths.doc("hub"))}">the hub</a>.</p></section>\
<section id="agent"><h2>For an agent</h2>${codeBlock(html`<b>mcp_registry.json</b> in the agent's folder`, agentFile)}\
<p class="footnote"><a download="mcp_registry.json" href="data:application/json,${encodeURIComponent(`${agentFile}\n`)}">Download mcp_registry.json</a></p></section>`;
}
