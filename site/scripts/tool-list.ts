import { counted } from "../../src/findings/text.ts";
import { part } from "./dom.ts";

interface Row {
  element: HTMLElement;
  name: string;
  text: string;
}

const FETCH_TIMEOUT = 30_000;

/** Filters a server's tools, and opens the one that the address names. */
class ToolList extends HTMLElement {
  #rows?: Row[];
  #toolsPage?: Promise<Document | undefined>;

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

  /** The page that has every tool's description and parameters. Undefined when it cannot be fetched. */
  #fullPage(): Promise<Document | undefined> {
    const link = this.querySelector<HTMLAnchorElement>("[data-body]");
    if (!link) return this.#toolsPage ?? Promise.resolve(document);
    this.#toolsPage ??= fetch(link.href, { signal: AbortSignal.timeout(FETCH_TIMEOUT) })
      .then(async (response) => {
        if (!response.ok) throw new Error(`${link.href} answered ${response.status}`);
        return new DOMParser().parseFromString(await response.text(), "text/html");
      })
      .catch(() => {
        // The next use tries again.
        this.#toolsPage = undefined;
        return undefined;
      });
    return this.#toolsPage;
  }

  /** Brings in the part of a tool that is on the tools page. If that cannot be fetched, the link to it stays. */
  async #fill(tool: HTMLElement): Promise<void> {
    const link = tool.querySelector("[data-body]");
    if (!link) return;
    const body = (await this.#fullPage())?.getElementById(tool.id)?.lastElementChild;
    if (body) link.parentElement?.replaceWith(body.cloneNode(true));
  }

  #readRows(source: Document): Row[] {
    return [...this.querySelectorAll<HTMLElement>(".tool")].map((element) => {
      const texts = (source.getElementById(element.id) ?? element).querySelectorAll("code, .gist, .told");
      const text = [...texts].map(({ textContent }) => textContent?.toLowerCase()).join(" ");
      return { element, name: part(element, "code").textContent ?? "", text };
    });
  }

  async #filter(field: HTMLInputElement): Promise<void> {
    const query = field.value;
    const status = part(this, "[role=status]");
    if (!this.#rows) {
      status.textContent = "Filtering…";
      const fullPage = await this.#fullPage();
      if (field.value !== query) return;
      if (fullPage) this.#rows = this.#readRows(fullPage);
    }
    const rows = this.#rows ?? this.#readRows(document);
    const words = query.toLowerCase().split(/\s+/);
    let kept = rows.filter(({ text }) => words.every((word) => text.includes(word)));
    if (kept.length === 0) {
      // Nothing has those words, so they may be a typing mistake.
      const { default: Fuse } = await import("fuse.js");
      if (field.value !== query) return;
      const names = new Fuse(rows, { keys: ["name"], threshold: 0.3, ignoreLocation: true });
      kept = names.search(query.trim().slice(0, 32)).map(({ item }) => item);
    }
    const shown = new Set(kept);
    for (const row of rows) row.element.hidden = !shown.has(row);
    const limit = this.#rows ? "" : ", by name and summary only: the rest could not be loaded";
    status.textContent = query.trim() && `${kept.length} of ${counted(rows.length, "tool")}${limit}`;
  }
}

customElements.define("tool-list", ToolList);
