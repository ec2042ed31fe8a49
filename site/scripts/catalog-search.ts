import { counted } from "../../src/findings/text.ts";
import type { Sort } from "../../src/search/filters.ts";
import { searchNotice } from "../../src/search/notice.ts";
import type { SearchResult } from "../../src/search/search.ts";
import { card } from "../markup/card.ts";
import { PAGE_SIZE, pager } from "../markup/pager.ts";
import { wordsOfAddress } from "./address-words.ts";
import { part } from "./dom.ts";
import { ResultCards } from "./result-cards.ts";
import type { Answer } from "./search-worker.ts";
import { SEARCH_UNAVAILABLE, Searcher } from "./searcher.ts";

type Control = HTMLInputElement | HTMLSelectElement;

const NO_CREDENTIALS = "no-credentials";

const cardOf = ({ document, matchedTool }: SearchResult): string => String(card(document, matchedTool));

/** A search whose whole state is the page's address. Each control's name is its parameter. */
class CatalogSearch extends HTMLElement {
  readonly #field = part<HTMLInputElement>(this, "[name=q]");
  readonly #controls = [...this.querySelectorAll<Control>("[name]")];
  readonly #cards = new ResultCards(part(this, ".results > .cards"));
  readonly #related = new ResultCards(part(this, ".related .cards"));
  readonly #searcher = new Searcher((answer) => this.#show(answer));
  #page = 1;
  /** One run of typing is one step of the back button. */
  #isTyping = false;

  connectedCallback(): void {
    this.addEventListener("input", ({ target }) => this.#change(1, target === this.#field));
    this.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#isTyping = false;
    });
    this.addEventListener("click", (event) => this.#click(event));
    this.addEventListener("keydown", (event) => this.#moveFocus(event));
    addEventListener("popstate", () => this.#readAddress());
    this.#readAddress();
    if (this.hasAttribute("data-guess") && !location.search) this.#guess();
  }

  #guess(): void {
    this.#field.value = wordsOfAddress();
    this.#search();
  }

  #readAddress(): void {
    const parameters = new URLSearchParams(location.search);
    // Links that people have saved name this filter so.
    if (parameters.get("credentials") === "none") parameters.set("needs", NO_CREDENTIALS);
    for (const control of this.#controls) {
      control.value = parameters.get(control.name) ?? "";
      if (control instanceof HTMLSelectElement && control.selectedIndex < 0) control.selectedIndex = 0;
    }
    this.#page = Math.max(1, Number.parseInt(parameters.get("page") ?? "", 10) || 1);
    this.#isTyping = false;
    this.#search();
  }

  #chosen(): Record<string, string> {
    const set = this.#controls.filter(({ value }) => value.trim());
    return Object.fromEntries(set.map(({ name, value }) => [name, value]));
  }

  #address(page: number): string {
    const parameters = String(new URLSearchParams({ ...this.#chosen(), ...(page > 1 && { page: String(page) }) }));
    return location.pathname + (parameters && `?${parameters}`);
  }

  #change(page: number, isTyping = false): void {
    this.#page = page;
    this.#search();
    history[isTyping && this.#isTyping ? "replaceState" : "pushState"](null, "", this.#address(page));
    this.#isTyping = isTyping;
  }

  #search(): void {
    const chosen = this.#chosen();
    const { q: query = "", sort, ...filters } = chosen;
    const isActive = Object.keys(chosen).length > 0;
    this.toggleAttribute("data-active", isActive);
    this.toggleAttribute("data-filtered", Object.keys(filters).length > 0);
    for (const control of this.#controls) control.classList.toggle("set", control.name in chosen);
    if (!isActive) {
      this.#searcher.cancel();
      this.#cards.show([]);
      return;
    }
    this.#cards.expectOthers();
    this.#searcher.ask({
      query,
      filters: filters.needs === NO_CREDENTIALS ? { ...filters, needs: "", noCredentials: true } : filters,
      sort: sort as Sort | undefined,
      limit: PAGE_SIZE,
      offset: (this.#page - 1) * PAGE_SIZE,
    });
  }

  #show(answer: Answer): void {
    const { total = 0, results = [], related = [] } = answer ?? {};
    const last = Math.ceil(total / PAGE_SIZE);
    if (total > 0 && this.#page > last) {
      this.#page = last;
      this.#search();
      return;
    }
    this.#cards.show(results.map(cardOf), this.#isTyping);
    this.#related.show(related.map(cardOf));
    part(this, ".related").hidden = related.length === 0;
    part(this, "[role=status]").textContent = answer
      ? [counted(total, "result"), searchNotice(answer)].filter(Boolean).join(". ")
      : SEARCH_UNAVAILABLE;
    part(this, ".results .nothing").hidden = !answer || total > 0;
    part(this, ".results .pages").innerHTML = String(pager(this.#page, last, (page) => this.#address(page)));
  }

  #click(event: MouseEvent): void {
    const target = event.target as Element;
    const link = target.closest<HTMLAnchorElement>(".results .pager a, a[data-example]");
    if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      history.pushState(null, "", link.href);
      this.#readAddress();
      part(this, "[role=status]").focus({ preventScroll: true });
      scrollTo(0, 0);
    } else if (target.closest("[data-clear]")) {
      const { q } = this.#chosen();
      history.pushState(null, "", q ? `?${new URLSearchParams({ q })}` : location.pathname);
      this.#readAddress();
      this.#field.focus();
    }
  }

  #moveFocus(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = [this.#field, ...this.querySelectorAll<HTMLElement>(".results h3 a")];
    const at = stops.indexOf(event.target as HTMLElement);
    if (!step || at < 0 || event.isComposing || !stops[at + step]) return;
    event.preventDefault();
    stops[at + step]?.focus();
  }
}

customElements.define("catalog-search", CatalogSearch);
