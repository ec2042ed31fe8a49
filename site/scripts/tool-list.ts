import type Fuse from "fuse.js";
import { counted } from "../../src/findings/text.ts";
import { part } from "./dom.ts";

interface Row {
  element: HTMLElement;
  name: string;
  text: string;
}

/** Filters a server's tools, and opens the one that the address names. */
class ToolList extends HTMLElement {
  #rows?: Row[];
  #names?: Fuse<Row>;
  #toolsPage?: Promise<Document>;

  connectedCallback(): void {
    const field = this.querySelector("input");
    field?.addEventListener("input", () => this.#filter(field));
    this.addEventListener("toggle", ({ target }) => this.#fill(target as HTMLElement), { capture: true });
    addEventListener("hashchange", () => this.#openLinked());
    this.#openLinked();
  }

  #openLinked(): void {
    const tool = document.getElementById(location.hash.slice(1));
    if (!tool || !this.contains(tool)) return;
    tool.hidden = false;
    tool.toggleAttribute("open", true);
    tool.scrollIntoView();
  }

  /** Brings in the part of a tool that is on the tools page. If that cannot be fetched, the link to it stays. */
  async #fill(tool: HTMLElement): Promise<void> {
    const link = tool.querySelector<HTMLAnchorElement>("[data-body]");
    if (!link) return;
    this.#toolsPage ??= fetch(link.href)
      .then((response) => response.text(), String)
      .then((text) => new DOMParser().parseFromString(text, "text/html"));
    const body = (await this.#toolsPage).getElementById(tool.id)?.lastElementChild;
    if (body) link.parentElement?.replaceWith(body.cloneNode(true));
  }

  async #filter(field: HTMLInputElement): Promise<void> {
    this.#rows ??= [...this.querySelectorAll<HTMLElement>(".tool")].map((element) => ({
      element,
      name: part(element, "code").textContent ?? "",
      text: [...element.querySelectorAll("code, .gist, .told")].map((it) => it.textContent?.toLowerCase()).join(" "),
    }));
    const rows = this.#rows;
    const query = field.value;
    const words = query.toLowerCase().split(/\s+/);
    let kept = rows.filter(({ text }) => words.every((word) => text.includes(word)));
    if (kept.length === 0) {
      // Nothing has those words, so they may be a slip.
      const { default: Fuse } = await import("fuse.js");
      if (field.value !== query) return;
      this.#names ??= new Fuse(rows, { keys: ["name"], threshold: 0.3, ignoreLocation: true });
      kept = this.#names.search(query.trim().slice(0, 32)).map(({ item }) => item);
    }
    const shown = new Set(kept);
    for (const row of rows) row.element.hidden = !shown.has(row);
    part(this, "[role=status]").textContent = query.trim() && `${kept.length} of ${counted(rows.length, "tool")}`;
  }
}

customElements.define("tool-list", ToolList);
