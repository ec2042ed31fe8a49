import { html, raw } from "hono/html";
import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { HEALTH_WORDS } from "../../src/catalog/site/health-words.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { counted, listed, printable, withCommas } from "../../src/findings/text.ts";
import { getOwnProperty } from "../../src/formats/json-value.ts";
import type { IndexEntry } from "../../src/formats/types.ts";
import { NEED_LABELS, needsOf } from "../../src/launch/needs.ts";
import { withdrawalOf } from "../../src/launch/withdrawal.ts";
import type { ToolRules } from "../../src/selection/rules.ts";
import { type ShadowedTool, selectServers } from "../../src/selection/select.ts";
import { cell, type Markup } from "./card.ts";
import { installPanels } from "./install.ts";
import { href } from "./links.ts";
import { commandHere, ownIndex } from "./own-index.ts";
import { agentFile, projectFile, toolPicker } from "./stack-tools.ts";
import { percent, roughly } from "./words.ts";

/** A chosen name, with its server or the reason why there is none. */
export type Member = { name: string; details: ServerDetails } | { name: string; details?: undefined; fault: string };

const CONTEXT_WINDOW = 200_000;

function cautionsAbout(entry: IndexEntry): string[] {
  if (withdrawalOf(entry)) return ["Withdrawn, and left out"];
  const { deprecated, deprecated_by, security_sensitive, health } = entry;
  return [
    deprecated && (deprecated_by ? `Deprecated: use ${deprecated_by}` : "Deprecated"),
    security_sensitive && "Security sensitive",
    health.state !== "passing" && HEALTH_WORDS[health.state].label,
  ].flatMap((caution) => caution || []);
}

export function memberRow(member: Member, index: number): Markup {
  const { name } = member;
  const raise =
    index > 0 && html`<button type="button" class="icon" data-raise="${name}" aria-label="Move ${name} up">↑</button>`;
  const buttons = html`${raise}<button type="button" class="icon" data-remove="${name}" aria-label="Remove ${name}">×</button>`;
  if (!member.details) {
    return html`<li>${cell("?", "unchecked")}<div><b>${printable(name)}</b><small class="caution">${member.fault}</small></div>${buttons}</li>`;
  }
  const { entry } = member.details;
  const { display_name, health, tools, token_cost } = entry;
  const facts = [
    tools.length > 0 ? counted(tools.length, "tool") : "Tools not known",
    token_cost !== undefined && `${roughly(token_cost)} tokens`,
  ];
  const cautions = cautionsAbout(entry).map((caution) => html` · <span class="caution">${caution}</span>`);
  return html`<li>${cell(display_name, health.state)}<div><a href="${href(sitePaths.server(name))}">${printable(display_name)}</a>\
<small>${facts.filter(Boolean).join(" · ")}${cautions}</small></div>${buttons}</li>`;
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

function needRows(entries: IndexEntry[]): Markup[] {
  return entries.flatMap((entry) =>
    needsOf(entry).steps.map(({ kind, text, credential }) => {
      const term = credential ? html`<code>${credential.env_var}</code>` : NEED_LABELS[kind];
      const help = credential?.help_url && html` <a href="${credential.help_url}" rel="nofollow ugc">Get one</a>`;
      return html`<dt>${term}</dt><dd>${printable(credential?.description ?? text)}${help}<small>${entry.name} · a ${kind}</small></dd>`;
    }),
  );
}

/** Shown while the stack is one that came from a link, and the visitor has another. */
export const sharedStackNote = (saved: string[]): Markup =>
  html`<p>This stack came from a link. Your own, with ${counted(saved.length, "server")}, is kept.</p>\
<p><button type="button" class="button quiet" data-use="saved">Back to mine</button> \
<button type="button" class="button quiet" data-use="shown">Replace mine with this</button></p>`;

interface Tabs {
  client?: string;
  system?: string;
}

function oneConfig(entries: IndexEntry[], tabs: Tabs): Markup {
  const names = entries.map(({ name }) => name);
  const isSensitive = entries.some(({ security_sensitive }) => security_sensitive);
  return html`<section id="config"><h2>One config</h2><client-tabs class="panel"${tabs.client && html` data-chosen="${tabs.client}"`}${tabs.system && html` data-system="${tabs.system}"`}>${raw(installPanels(entries))}</client-tabs>\
<p class="footnote">A pasted config gets no updates and no drift protection. For both, <a href="${href(sitePaths.getCommand)}">get the command</a>, run <code>${commandHere(`install ${names.join(" ")}`)}</code>, and use <a href="${href(sitePaths.doc("hub"))}">the hub</a>.${isSensitive && " A security sensitive server can change files, run commands or act in your accounts."}</p></section>`;
}

const NO_OTHER_FORM = html`<p class="footnote">A pasted config, or Hive's own client, would give the agent the tools that you left out. So those are shown only while every tool is kept.</p>`;

/** What the servers come to together, by the rules that Hive and the hub select with. */
export function stackReport(members: Member[], rules: ReadonlyMap<string, ToolRules>, tabs: Tabs): Markup {
  const offered = members.flatMap(({ details }) => (details && !withdrawalOf(details.entry) ? details : []));
  if (offered.length === 0 && members.length > 0) {
    return html`<div class="empty"><h2>No server to add up yet</h2><p>The list says why each one is left out.</p></div>`;
  }
  if (offered.length === 0) {
    return html`<div class="empty"><h2>Your stack is empty</h2><p>Find a server, or start from a pack. Its tools, tokens and config appear here.</p></div>`;
  }
  const entries = offered.map(({ entry }) => entry);
  const names = entries.map(({ name }) => name);
  const project = { index: ownIndex, servers: Object.fromEntries(names.map((name) => [name, rules.get(name) ?? {}])) };
  const { selected, shadowed, denied, ruleWarnings } = selectServers(
    project,
    offered.map(({ entry, contract }) => ({
      ...entry,
      tools: contract?.tools ?? entry.tools,
      markedTools: entry.tools,
    })),
  );
  const tools = selected.reduce((sum, { tools }) => sum + tools.length, 0);
  const tokensOf = ({ server, tool }: Pick<ShadowedTool, "server" | "tool">) =>
    getOwnProperty(offered[names.indexOf(server)]?.contract?.tokens.tools, tool) ?? 0;
  const tokens =
    entries.reduce((sum, { token_cost = 0 }) => sum + token_cost, 0) -
    [...shadowed, ...denied].reduce((sum, tool) => sum + tokensOf(tool), 0);
  const unmeasured = entries.filter(({ token_cost }) => token_cost === undefined).map(({ name }) => name);
  const unlisted = unmeasured.filter((name) => entries[names.indexOf(name)]?.tools.length === 0);
  const isAtLeast: Record<string, boolean> = { Tools: unlisted.length > 0, Tokens: unmeasured.length > 0 };
  const needed = needRows(entries);
  const hasRules = names.some((name) => rules.has(name));
  const totals = {
    Servers: names.length,
    Tools: tools,
    Tokens: tokens,
    Collisions: shadowed.length,
    "To set up": needed.length,
  };

  return html`<section><h2>Totals</h2><div class="panel"><dl class="totals">\
${Object.entries(totals).map(([label, count]) => html`<div><dt>${label}</dt><dd>${withCommas(count)}${isAtLeast[label] && "+"}</dd></div>`)}</dl>\
<meter value="${tokens}" max="${CONTEXT_WINDOW}" aria-label="Share of the context window"></meter>\
<p class="footnote">The tool lists take ${tokens > 0 && tokens < CONTEXT_WINDOW / 100 ? "under 1%" : percent(tokens / CONTEXT_WINDOW)} of a window of ${withCommas(CONTEXT_WINDOW)} tokens.\
${unmeasured.length > 0 && ` That leaves out ${listed(unmeasured)}, with no recorded tools.`}</p></div></section>\
${toolPicker(offered, denied)}${ruleWarnings.map(({ what }) => html`<p class="notice warn">${printable(what)}.</p>`)}\
<section id="collisions"><h2>Tool names</h2>${collisions(shadowed, unlisted)}</section>\
<section id="credentials"><h2>What you need</h2>${needed.length > 0 ? html`<dl class="panel ledger wide">${needed}</dl>` : html`<p class="fine">Nothing: no setting, key or sign-in.</p>`}</section>\
${projectFile(project)}${hasRules ? NO_OTHER_FORM : html`${oneConfig(entries, tabs)}${agentFile(names)}`}`;
}
