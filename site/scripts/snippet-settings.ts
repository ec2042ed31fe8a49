import { CLIENT_IDS } from "../../src/clients/clients.ts";
import type { IndexEntry } from "../../src/formats/types.ts";
import { panelContent } from "../markup/install.ts";
import { colourConfig } from "./colour-config.ts";
import { part } from "./dom.ts";

/** What was typed on this page. The stack page replaces its fields whenever a server is added. */
const typed = new Map<string, string>();

const keyOf = ({ dataset, name }: HTMLInputElement): string => `${dataset.server} ${name}`;

/** Windows' "Copy as path" puts quotes around a path, which are no part of it. */
function valueIn(field: HTMLInputElement): string {
  const value = field.value.trim();
  return "path" in field.dataset ? value.replace(/^"(.*)"$/, "$1") : value;
}

/** Writes every client's snippet again when a field changes, so each format does its own quoting. */
class SnippetSettings extends HTMLElement {
  connectedCallback(): void {
    const fields = [...this.querySelectorAll("input")];
    const entries: IndexEntry[] = JSON.parse(part(this, "script").textContent ?? "[]");
    for (const field of fields) field.value ||= typed.get(keyOf(field)) ?? "";
    if (fields.some(valueIn)) this.#writeSnippets(entries, fields);
    this.addEventListener("input", () => this.#writeSnippets(entries, fields));
  }

  #writeSnippets(entries: IndexEntry[], fields: HTMLInputElement[]): void {
    for (const field of fields) typed.set(keyOf(field), field.value);
    const valuesFor = (server: string) =>
      Object.fromEntries(
        fields
          .filter((field) => field.dataset.server === server && valueIn(field))
          .map((field) => [field.name, valueIn(field)]),
      );
    const values = Object.fromEntries(entries.map(({ name }) => [name, valuesFor(name)]));
    const tabs = this.closest("client-tabs") ?? this;
    for (const client of CLIENT_IDS) {
      const panel = part(tabs, `[data-client="${client}"]`);
      panel.replaceChildren(part(panel, "h3"));
      panel.insertAdjacentHTML("beforeend", panelContent(entries, client, values));
    }
    colourConfig(tabs.querySelectorAll("pre"));
  }
}

customElements.define("snippet-settings", SnippetSettings);
