// What the comparison says of each server. To compare one more thing, add a row.

import { html } from "hono/html";
import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { HEALTH_WORDS } from "../../src/catalog/site/health-words.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { counted, listed, printable, withCommas } from "../../src/findings/text.ts";
import { needsOf } from "../../src/launch/needs.ts";
import { nativeEntry } from "../../src/launch/published.ts";
import { reachOf } from "../../src/launch/reach.ts";
import { serverDocument } from "../../src/search/documents.ts";
import { isReadOnly } from "../../src/selection/rules.ts";
import { type Markup, stateLabel } from "./card.ts";
import { href, toolAnchor } from "./links.ts";
import { healthStrip } from "./strip.ts";
import { dayOf, runsAs, SYSTEM_LABELS, tierOf } from "./words.ts";

export interface ComparisonRow {
  label: string;
  cell(server: ServerDetails, all: ServerDetails[]): Markup;
  /** Set when the row is true of a withdrawn server too. The other rows leave its cell empty. */
  holdsWhenWithdrawn?: true;
}

/** A short answer, with a line under it for each detail. */
const answer = (main: Markup | string, ...details: (Markup | string | false | undefined | null)[]): Markup =>
  html`<b>${main}</b>${details.map((detail) => detail && html`<small>${detail}</small>`)}`;

const caution = (text: string): Markup => html`<span class="caution">${text}</span>`;

function health({ entry, history }: ServerDetails): Markup {
  const { withdrawn, last_checked_at, last_validated_at } = entry;
  if (withdrawn) return answer(html`<span class="state failing">Withdrawn</span>`, printable(withdrawn));
  const { state } = entry.health;
  const summary = answer(
    stateLabel(state),
    state !== "passing" && HEALTH_WORDS[state].meaning,
    last_validated_at && `Last passed ${dayOf(last_validated_at)}`,
  );
  return html`${summary}${history && last_checked_at && healthStrip(history.runs, last_checked_at)}`;
}

function needs({ entry }: ServerDetails): Markup {
  const { label, steps } = needsOf(entry);
  return answer(
    label,
    ...steps.map(({ credential, text }) => (credential ? html`<code>${credential.env_var}</code>` : printable(text))),
    ...(entry.prerequisites ?? []).map(printable),
  );
}

function reach({ entry }: ServerDetails): Markup {
  const { kind, label, hosts, blocked, files, observed } = reachOf(nativeEntry(entry));
  const named = (title: string, list: "any" | string[]) =>
    list !== "any" &&
    list.length > 0 &&
    html`${title}${list.map((one, index) => html`${index > 0 ? ", " : " "}<code>${printable(one)}</code>`)}`;
  return answer(
    hosts === "any" ? caution(label) : label,
    named(kind === "remote" ? "To" : "Declared:", hosts),
    named("Blocked:", blocked),
    observed && (named("Observed:", [...observed.at_start, ...observed.in_calls]) || "No look-up observed"),
    kind === "declared" && (files === "any" ? caution("Any of your files") : named("Files:", files)),
    kind === "declared" && "Confined only by hive-mcp on Linux",
  );
}

function tools({ entry, contract }: ServerDetails): Markup {
  if (entry.tools.length === 0) return answer("Not known");
  const page = href(sitePaths.server(entry.name));
  const links = entry.tools.map(
    ({ name }) => html`<li><a href="${page}#${toolAnchor(name)}"><code>${printable(name)}</code></a></li>`,
  );
  const readOnly = contract?.tools.filter((tool) => isReadOnly(tool, entry.tools)).length;
  return html`${answer(
    counted(links.length, "tool"),
    !contract && "As the contributor wrote them",
    entry.health.state === "drifted" && caution("The list is out of date"),
    !!readOnly && `${readOnly} marked read-only`,
  )}<details><summary>Names</summary><ul>${links}</ul></details>`;
}

function tokenCost({ entry: { token_cost, display_name } }: ServerDetails, all: ServerDetails[]): Markup {
  if (token_cost === undefined) return answer("Not measured");
  const most = Math.max(...all.map(({ entry }) => (entry.withdrawn ? 0 : (entry.token_cost ?? 0))));
  return html`${answer(`${withCommas(token_cost)} tokens`, "In every request")}\
<meter value="${token_cost}" max="${most}" aria-label="Tokens of ${printable(display_name)}"></meter>`;
}

function upkeep({ entry, history }: ServerDetails): Markup {
  const { deprecated, deprecated_by, weekly_downloads, package: pin } = entry;
  const releases = history?.releases ?? [];
  const breaking = releases.filter(({ bump }) => bump === "major").length;
  const last = releases.at(-1);
  const lastRelease = last ? `Recorded ${dayOf(last.released_at)}` : "No recorded release";
  return answer(
    deprecated || deprecated_by ? caution("Deprecated") : lastRelease,
    deprecated_by && html`Use <a href="${href(sitePaths.server(deprecated_by))}">${deprecated_by}</a> instead`,
    pin ? `Pinned to ${pin.version}` : "Not pinned",
    releases.length > 1 && `${counted(releases.length, "release")}, ${breaking} breaking`,
    weekly_downloads !== undefined && `${withCommas(weekly_downloads)} downloads a week`,
  );
}

function trust({ entry }: ServerDetails): Markup {
  const { advisories = [], license } = entry;
  return answer(
    tierOf(entry).label,
    `By ${printable(entry.author.name)}`,
    license === "NOASSERTION" ? "Licence unknown" : `${license} licence`,
    advisories.length > 0 && caution(counted(advisories.length, "advisory", "advisories")),
    entry.security_sensitive && caution("Security sensitive"),
    entry.untrusted_output && caution("Untrusted output"),
  );
}

function runtime({ entry }: ServerDetails): Markup {
  const systems = entry.supported_os?.map((os) => SYSTEM_LABELS[os]);
  return answer(runsAs(serverDocument(entry)), systems && `On ${listed(systems)}`);
}

export const COMPARISON_ROWS: ComparisonRow[] = [
  { label: "What it does", cell: ({ entry }) => html`${printable(entry.description)}`, holdsWhenWithdrawn: true },
  { label: "Health", cell: health, holdsWhenWithdrawn: true },
  { label: "What it needs", cell: needs },
  { label: "Where your data goes", cell: reach },
  { label: "Tools", cell: tools },
  { label: "Token cost", cell: tokenCost },
  { label: "Upkeep", cell: upkeep },
  { label: "Trust", cell: trust, holdsWhenWithdrawn: true },
  { label: "Runs as", cell: runtime },
];
