import { html } from "hono/html";
import { type Finding, hasErrors } from "../../src/findings/finding.ts";
import { needsMaintainer } from "../../src/findings/needs-maintainer.ts";
import { tallyFindings } from "../../src/findings/print.ts";
import { layout } from "../../src/formats/layout.ts";
import { type RegistrySettings, repositoryUrl } from "../../src/formats/settings.ts";
import { commandLine } from "../../src/launch/shell.ts";
import type { Markup } from "./card.ts";
import { codeBlock } from "./code.ts";

/** GitHub refuses a longer address. */
const LONGEST_ADDRESS = 8000;

export const verdict = (state: string, label: string, note: string): Markup =>
  html`<p class="verdict"><span class="state ${state}">${label}</span> ${note}</p>`;

/** What the gate would say, as far as it can be known without starting the server. */
export function verdictOn(findings: Finding[], isListed: boolean): Markup {
  const tally = findings.length > 0 ? tallyFindings(findings) : "It fits the schema and the rules.";
  if (hasErrors(findings)) return verdict("failing", "Not valid yet", tally);
  if (isListed) return verdict("drifted", "Already listed", tally);
  return findings.some(needsMaintainer)
    ? verdict("drifted", "Needs a maintainer", tally)
    : verdict("passing", "Valid", tally);
}

/** The way on for someone who pasted the name of a package. */
export const initAdvice = (packageName: string): Markup =>
  html`<p>This box takes a whole <code>manifest.json</code>. The command writes one from a package. For a Python package, use <code>--pip</code>.</p>\
${codeBlock("Terminal, in a clone of the registry", commandLine("init", "--npm", packageName))}`;

/** The way from a valid manifest to a pull request. */
export function nextStep(name: string, text: string, isListed: boolean, settings: RegistrySettings): Markup {
  const path = layout.manifest(name);
  const repository = repositoryUrl(settings);
  const form = `${repository}/new/${settings.branch}?filename=${encodeURIComponent(path)}`;
  const filled = `${form}&${new URLSearchParams({ value: text })}`;
  const link = (url: string, label: string, copies: boolean) =>
    html`<a class="button" href="${url}" target="_blank" rel="noopener"${copies && html` data-copies`}>${label}</a>`;
  if (isListed) {
    return html`<p><code>${name}</code> is already listed. For a new server, choose another name. To change that entry, raise its version and paste this over it.</p>\
${link(`${repository}/edit/${settings.branch}/${path}`, "Copy it and edit the entry on GitHub", true)}`;
  }
  const fits = filled.length <= LONGEST_ADDRESS;
  return html`<p>GitHub opens a form for <code>${path}</code>. ${!fits && "The manifest is too long for a link, so paste it there. "}\
The pull request's check then looks up its package and starts it, and a maintainer looks at every new entry.</p>\
${fits ? link(filled, "Propose it on GitHub", false) : link(form, "Copy it and open GitHub", true)}`;
}
