// How to add servers to each client: on a server's page, and in the stack builder.

import { html, raw } from "hono/html";
import { CLIENT_IDS, type ClientId, clientLabel } from "../../src/clients/clients.ts";
import type { Note } from "../../src/clients/notes.ts";
import { shownConfigPaths } from "../../src/clients/paths.ts";
import { buildSnippet, type Snippet, type SnippetValues } from "../../src/clients/snippet.ts";
import { explanationOf } from "../../src/findings/print.ts";
import { listed, printable } from "../../src/findings/text.ts";
import type { IndexEntry, OperatingSystem } from "../../src/formats/types.ts";
import { isRequired } from "../../src/launch/credentials.ts";
import { blank } from "../../src/launch/placeholders.ts";
import type { Markup } from "./card.ts";
import { codeBlock } from "./code.ts";
import { ownIndex } from "./own-index.ts";
import { hasField, settingFields } from "./settings.ts";
import { between, withCode } from "./text.ts";
import { SYSTEM_LABELS } from "./words.ts";

const SHELLS: Partial<Record<Snippet["language"], string>> = { sh: "Terminal", powershell: "PowerShell" };

/** The page says these already, in its own place. */
const SAID_ELSEWHERE: string[] = ["SNIPPET_DEPRECATED", "SNIPPET_OTHER_OS"];

/** Marks what is the user's to fill in. */
function withBlanks({ text, notes }: Snippet) {
  if (!text.includes("<")) return between(text);
  const blanks = notes.map(({ variable }) => variable && blank(variable));
  return text
    .split(/(<\w+>)/)
    .map((piece) => (piece && blanks.includes(piece) ? html`<mark>${piece}</mark>` : between(piece)));
}

function destination({ files, language }: Snippet, client: ClientId, isWindows: boolean): Markup | string {
  if (!files || client === "hive") return SHELLS[language] ?? "";
  if (files.project && client !== "codex")
    return html`<b>${files.project}</b> in a project, or ${userFiles(client, isWindows)}`;
  return html`<b>${userFiles(client, isWindows)}</b>`;
}

function userFiles(client: Exclude<ClientId, "hive">, isWindows: boolean): string {
  if (isWindows) return shownConfigPaths(client, "windows").user;
  const [mac, linux] = [shownConfigPaths(client, "macos").user, shownConfigPaths(client, "linux").user];
  return mac === linux ? mac : `${mac} (Linux: ${linux})`;
}

function actionMarkup(snippet: Snippet, client: ClientId, heading: string): string {
  if (!snippet.text) return "";
  const link = snippet.link && html`<a class="button" href="${snippet.link}">Add to ${clientLabel(client)}</a>`;
  return `${link ?? ""}${codeBlock(raw(heading), withBlanks(snippet))}`;
}

/** An optional setting is described beside its field, so no panel repeats that. */
function isAboutOptionalSetting({ server, variable }: Note, entries: IndexEntry[]): boolean {
  const credential = entries.find(({ name }) => name === server)?.credentials?.find((it) => it.env_var === variable);
  return credential !== undefined && hasField(credential) && !isRequired(credential);
}

function notesMarkup({ notes, findings }: Snippet, entries: IndexEntry[]): string {
  const isMany = entries.length > 1;
  const note = ({ server, text, url }: Note) =>
    html`<li>${isMany && html`<b>${server}</b> `}${withCode(text)}${url && html` <a href="${url}" rel="nofollow ugc">Get one</a>`}</li>`;
  const items = [
    ...findings
      .filter(({ code }) => !SAID_ELSEWHERE.includes(code))
      .map((finding) => html`<li class="caution">${withCode(`${explanationOf(finding)} ${finding.fix}`)}</li>`),
    ...notes.filter((each) => !isAboutOptionalSetting(each, entries)).map(note),
  ];
  return items.length > 0 ? `<ul class="notes">${items.join("")}</ul>` : "";
}

/** What is the same on every system is written once. */
const byOs = (unix: string, windows: string, tag = "div"): string =>
  unix === windows ? unix : `<${tag} data-os="unix">${unix}</${tag}><${tag} data-os="windows">${windows}</${tag}>`;

/** A text that is the same on Windows is written once, under the places where it goes on each system. */
function actions(unix: Snippet, windows: Snippet, client: ClientId): string {
  const [here, there] = [String(destination(unix, client, false)), String(destination(windows, client, true))];
  return unix.text === windows.text && unix.link === windows.link
    ? actionMarkup(unix, client, byOs(here, there, "span"))
    : byOs(actionMarkup(unix, client, here), actionMarkup(windows, client, there));
}

const OTHER_INDEX =
  ownIndex &&
  html`<p class="footnote"><b class="caution">This catalog is not at the public address.</b> First make <code>${ownIndex}</code> your index, or the name may install another server.</p>`;

/** What a client's panel holds under its heading. */
export function panelContent(entries: IndexEntry[], client: ClientId, values?: SnippetValues): string {
  const unix = buildSnippet(entries, { client, os: "linux", values });
  const windows = buildSnippet(entries, { client, os: "windows", values });
  return `${actions(unix, windows, client)}\
${byOs(notesMarkup(unix, entries), notesMarkup(windows, entries))}${(client === "hive" && OTHER_INDEX) || ""}`;
}

const labelsOf = (systems: OperatingSystem[]): string[] => systems.map((os) => SYSTEM_LABELS[os]);

/** Warns of each server that does not support one of the systems that a snippet is for. */
function systemWarnings(entries: IndexEntry[], systems: OperatingSystem[]): string {
  const warnings = entries.map(({ display_name, supported_os = systems }) => {
    const missing = systems.filter((os) => !supported_os.includes(os));
    if (missing.length === 0) return "";
    return html`<p class="notice warn"><b>Not for ${listed(labelsOf(missing), "or")}.</b> \
${printable(display_name)} supports only ${listed(labelsOf(supported_os))}.</p>`;
  });
  return warnings.join("");
}

/** The content of `<client-tabs>`: fields for the servers' settings, then every client's panel. */
export function installPanels(entries: IndexEntry[]): string {
  const panels = CLIENT_IDS.map(
    (client) =>
      `<div id="install-${client}" data-client="${client}"><h3>${clientLabel(client)}</h3>${panelContent(entries, client)}</div>`,
  );
  const warnings = byOs(systemWarnings(entries, ["macos", "linux"]), systemWarnings(entries, ["windows"]));
  return `${warnings}${settingFields(entries)}${panels.join("")}`;
}
