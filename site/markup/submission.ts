import { html } from "hono/html";
import { type Finding, hasErrors } from "../../src/findings/finding.ts";
import { tallyFindings } from "../../src/findings/print.ts";
import { layout } from "../../src/formats/layout.ts";
import { type RegistrySettings, repositoryUrl, schemaUrl } from "../../src/formats/settings.ts";
import type { Manifest } from "../../src/formats/types.ts";
import type { Markup } from "./card.ts";

/** GitHub refuses a longer address. */
const LONGEST_ADDRESS = 8000;

export const EXAMPLE_MANIFEST: Manifest = {
  $schema: schemaUrl("manifest"),
  name: "my-server",
  display_name: "My Server",
  version: "1.0.0",
  description: "Find, read and write notes",
  author: { name: "Example Org" },
  maintainer: { github: "your-login" },
  repository: "https://github.com/example/my-server",
  license: "MIT",
  status: "community",
  transport: { supported: ["stdio"], default: "stdio" },
  install: { npm: "@example/my-server" },
  stdio: { command: "npx", args: ["-y", "@example/my-server"] },
  tools: [{ name: "search_notes", description: "Find notes by their text" }],
};

export const verdict = (state: string, label: string, note: string): Markup =>
  html`<p class="verdict"><span class="state ${state}">${label}</span> ${note}</p>`;

export const verdictOn = (findings: Finding[]): Markup =>
  hasErrors(findings)
    ? verdict("failing", "Not valid yet", tallyFindings(findings))
    : verdict("passing", "Valid", findings.length > 0 ? tallyFindings(findings) : "It fits the schema and the rules.");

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
The pull request's check then compares it with the other entries, looks up its package and starts it.</p>\
${fits ? link(filled, "Propose it on GitHub", false) : link(form, "Copy it and open GitHub", true)}`;
}
