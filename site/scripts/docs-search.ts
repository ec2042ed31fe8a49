import { html } from "hono/html";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { counted, truncate } from "../../src/findings/text.ts";
import type { SearchDocument } from "../../src/search/documents.ts";
import { searchNotice } from "../../src/search/notice.ts";
import { wordsOf } from "../../src/search/words.ts";
import { wordsOfAddress } from "./address-words.ts";
import { part } from "./dom.ts";
import type { Answer } from "./search-worker.ts";
import { SEARCH_UNAVAILABLE, Searcher } from "./searcher.ts";

export interface DocSection extends SearchDocument {
  label: string;
  url: string;
}

const SHOWN = 10;

/** The sentence of a section that has most of the query. Long words count for more. */
function excerptOf(text: string, query: string): string {
  const words = wordsOf(query);
  const scoreOf = (sentence: string) => words.filter((word) => sentence.toLowerCase().includes(word)).join("").length;
  const [best = ""] = text.split(/(?<=\.) |\n/).sort((a, b) => scoreOf(b) - scoreOf(a));
  return truncate(best, 180);
}

/** Searches the docs' sections. The query is kept in the address, so that Back returns to its results. */
class DocsSearch extends HTMLElement {
  readonly #searcher = new Searcher((answer) => this.#show(answer), `${sitePaths.docs}search.json`);

  get #field(): HTMLInputElement {
    return part(this, "input");
  }

  connectedCallback(): void {
    this.addEventListener("input", () => {
      const query = this.#field.value.trim();
      history.replaceState(null, "", location.pathname + (query && `?${new URLSearchParams({ q: query })}`));
      this.#search();
    });
    this.addEventListener("submit", (event) => {
      event.preventDefault();
      this.querySelector("a")?.focus();
    });
    const guess = this.hasAttribute("data-guess") ? wordsOfAddress() : "";
    this.#field.value = new URLSearchParams(location.search).get("q") ?? guess;
    this.#search();
  }

  #search(): void {
    const query = this.#field.value.trim();
    this.toggleAttribute("data-active", query !== "");
    if (query) {
      this.#searcher.ask({ query, limit: SHOWN });
      return;
    }
    this.#searcher.cancel();
    part(this, "ul").replaceChildren();
    part(this, "[role=status]").textContent = "";
  }

  #show(answer: Answer): void {
    const found = (answer?.total ? answer.results : answer?.related) ?? [];
    part(this, "[role=status]").textContent = answer ? statusOf(answer) : SEARCH_UNAVAILABLE;
    part(this, "ul").innerHTML = found
      .map(({ document }) => {
        const { url, label, description } = document as DocSection;
        const excerpt = excerptOf(description, answer?.corrected ?? this.#field.value);
        return html`<li><a href="${url}"><b>${label}</b>${excerpt}</a></li>`;
      })
      .join("");
  }
}

function statusOf(answer: NonNullable<Answer>): string {
  const { total, results, related } = answer;
  if (total === 0) return `Nothing in the docs fits.${related.length > 0 ? " These sections are related." : ""}`;
  const shown = results.length < total ? `The best ${results.length} of ` : "";
  return `${shown}${counted(total, "section")}. ${searchNotice(answer)}`.trim();
}

customElements.define("docs-search", DocsSearch);
