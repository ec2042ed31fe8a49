import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { layout } from "../../src/formats/layout.ts";
import { type Column, comparisonTable } from "../markup/comparison.ts";
import { compareLink } from "../markup/links.ts";
import { part } from "./dom.ts";
import { fetchJson } from "./fetch-json.ts";
import "./server-picker.ts";

const NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;

function namesInAddress(): string[] {
  const list = new URLSearchParams(location.search).get("servers") ?? "";
  return [...new Set(list.toLowerCase().split(/[\s,]+/))].filter(Boolean);
}

async function loadColumn(name: string): Promise<Column> {
  try {
    const details = NAME.test(name) ? await fetchJson<ServerDetails>(layout.serverDetails(name)) : undefined;
    return details ? { name, details } : { name, note: "Not in the registry" };
  } catch {
    return { name, note: "Could not be loaded. Reload to try again." };
  }
}

/** Compares the servers of `?servers=a,b`. The address is its only state, so Back and a shared link both work. */
class ServerComparison extends HTMLElement {
  readonly #columns = new Map<string, Column>();

  connectedCallback(): void {
    addEventListener("popstate", () => this.#show());
    // On the way down, since the picker takes its buttons away once one is pressed.
    this.addEventListener("click", (event) => this.#press(event), { capture: true });
    this.#show();
  }

  #press({ target, detail: clicks }: MouseEvent): void {
    const { add, remove } = (target as HTMLElement).dataset;
    // The second click of a double click would land on the next server's button.
    if (clicks > 1 || (!add && !remove)) return;
    const names = namesInAddress();
    if (add && names.includes(add)) return;
    history.pushState(null, "", compareLink(add ? [...names, add] : names.filter((name) => name !== remove)));
    this.#show();
    if (remove) part(this, "#compared").focus({ preventScroll: true });
  }

  /** Each column appears as its server loads, so a slow one holds up no other. */
  #show(): void {
    const columns = namesInAddress().map((name) => this.#columns.get(name) ?? this.#startLoading(name));
    part(this, "#compared").innerHTML = String(comparisonTable(columns));
  }

  #startLoading(name: string): Column {
    const placeholder = { name, note: "Loading…" };
    this.#columns.set(name, placeholder);
    loadColumn(name).then((column) => {
      this.#columns.set(name, column);
      this.#show();
    });
    return placeholder;
  }
}

customElements.define("server-comparison", ServerComparison);
