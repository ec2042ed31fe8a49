// Fields for the values that are not secret. `<snippet-settings>` writes what is typed into every client's snippet.
import { html } from "hono/html";
import { inertJson } from "../../src/catalog/site/inert-json.ts";
import { counted, oneLine, printable } from "../../src/findings/text.ts";
import type { Credential, IndexEntry } from "../../src/formats/types.ts";
import { isRequired, isSecret } from "../../src/launch/credentials.ts";
import type { Markup } from "./card.ts";

/** A secret is never typed into a web page. */
export const hasField = (credential: Credential): boolean => !isSecret(credential);

/** A path from the root, a drive or a network share, perhaps in quotes. No client expands `~`. */
const FULL_PATH = String.raw`\s*"?(/|\\\\|[A-Za-z]:[\\\/]).*`;

function field(server: string, credential: Credential, showsServer: boolean): Markup {
  const { env_var, description, default: preset, kind } = credential;
  const isPath = kind === "path";
  return html`<label><code>${env_var}</code>${showsServer && ` for ${server}`} <small>${printable(oneLine(description))}</small>\
<input class="needs-js" name="${env_var}" data-server="${server}" placeholder="${preset ?? (isPath ? "The full path" : "")}"\
${isPath && html` data-path pattern="${FULL_PATH}"`} autocomplete="off" autocapitalize="off" spellcheck="false">\
${isPath && html`<small class="caution">Give the full path, such as /home/me/work or C:\\Users\\me\\work.</small>`}</label>`;
}

/** Leaves out what is large and has no part in a snippet. */
const forSnippets = (entry: IndexEntry) => ({
  ...entry,
  ...{ tools: undefined, description: undefined, use_cases: undefined, advisories: undefined, health: undefined },
});

export function settingFields(entries: IndexEntry[]): string {
  const fieldsFor = (required: boolean) =>
    entries.flatMap(({ name, credentials = [] }) =>
      credentials
        .filter((credential) => hasField(credential) && isRequired(credential) === required)
        .map((credential) => field(name, credential, entries.length > 1)),
    );
  const [required, optional] = [fieldsFor(true), fieldsFor(false)];
  if (required.length + optional.length === 0) return "";
  const more =
    optional.length > 0
      ? html`<details><summary>${counted(optional.length, "optional setting")}</summary>${optional}</details>`
      : "";
  return `<snippet-settings>${required.join("")}${more}\
<script type="application/json">${inertJson(entries.map(forSnippets))}</script></snippet-settings>`;
}
