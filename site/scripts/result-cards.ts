/** In pixels, with the gap below it. */
const SHORTEST_CARD = 140;
const PAUSE_IN_TYPING = 150;

/** Keeps a list of cards up to date with the least layout: a card that has not changed is left alone. */
export class ResultCards {
  readonly #list: HTMLElement;
  #shown: string[] = [];
  #rest?: ReturnType<typeof setTimeout>;

  constructor(list: HTMLElement) {
    this.#list = list;
  }

  /** What is shown no longer answers the question. */
  expectOthers(): void {
    clearTimeout(this.#rest);
    this.#list.ariaBusy = "true";
  }

  /** During typing, the cards below the window wait for a pause, since the next key would throw them away. */
  show(cards: string[], isTyping = false): void {
    clearTimeout(this.#rest);
    const now = isTyping ? cards.slice(0, this.#roomInWindow()) : cards;
    const old = [...this.#list.children];
    for (const [index, card] of now.entries()) {
      const element = old[index];
      if (!element) this.#list.insertAdjacentHTML("beforeend", card);
      else if (card !== this.#shown[index]) element.outerHTML = card;
    }
    for (const element of old.slice(now.length)) element.remove();
    this.#shown = now;
    if (now.length < cards.length) this.#rest = setTimeout(() => this.show(cards), PAUSE_IN_TYPING);
    else this.#list.ariaBusy = "false";
  }

  #roomInWindow(): number {
    const rows = Math.ceil((innerHeight - this.#list.getBoundingClientRect().top) / SHORTEST_CARD);
    return Math.max(1, rows) * getComputedStyle(this.#list).gridTemplateColumns.split(" ").length;
  }
}
