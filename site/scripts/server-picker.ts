import { html } from "hono/html";
import { printable } from "../../src/findings/text.ts";
import { cell, factsOf } from "../markup/card.ts";
import { part } from "./dom.ts";
import type { Answer } from "./search-worker.ts";
import { SEARCH_UNAVAILABLE, Searcher } from "./searcher.ts";

const OFFERED = 6;

/** Offers the servers that match, each with a `data-add` button. Enter presses the first. */
class ServerPicker extends HTMLElement {
  readonly #field = part<HTMLInputElement>(this, "input");
  readonly #offers = part(this, "ul");
  readonly #searcher = new Searcher((answer) => this.#show(answer));
  #isAsking = false;
  #takesFirst = false;

  connectedCallback(): void {
    this.#field.addEventListener("input", () => this.#search());
    this.addEventListener("submit", (event) => {
      event.preventDefault();
      // What is on screen may still answer an earlier key.
      if (this.#isAsking) this.#takesFirst = true;
      else this.#offers.querySelector("button")?.click();
    });
    this.#offers.addEventListener("click", ({ target }) => {
      if (!(target as Element).closest("button")) return;
      this.#field.value = "";
      this.#field.focus();
      this.#search();
    });
  }

  #search(): void {
    const query = this.#field.value.trim();
    this.#takesFirst = false;
    this.#isAsking = query !== "";
    if (query) this.#searcher.ask({ query, filters: { kind: "server" }, limit: OFFERED });
    else {
      this.#searcher.cancel();
      this.#offers.replaceChildren();
      part(this, "[role=status]").textContent = "";
    }
  }

  #show(answer: Answer): void {
    this.#isAsking = false;
    part(this, "[role=status]").textContent = !answer
      ? SEARCH_UNAVAILABLE
      : answer.total
        ? ""
        : "Nothing matches that.";
    this.#offers.innerHTML = (answer?.results ?? [])
      .map(({ document }) => {
        const { name, display_name, health = "unchecked" } = document;
        return html`<li>${cell(display_name, health)}<div><b>${printable(display_name)}</b><small>${factsOf(document).join(" · ")}</small></div>\
<button type="button" class="button quiet" data-add="${name}" aria-label="Add ${name}">Add</button></li>`;
      })
      .join("");
    if (this.#takesFirst) this.#offers.querySelector("button")?.click();
  }
}

customElements.define("server-picker", ServerPicker);
