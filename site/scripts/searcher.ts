import { sitePaths } from "../../src/catalog/site/paths.ts";
import type { Answer, Question } from "./search-worker.ts";

/** Asks the search worker one question at a time. Of those that come meanwhile, only the last is answered. */
export class Searcher {
  #worker?: Worker;
  #isBusy = false;
  #waiting?: Question;
  #isWanted = false;
  readonly #onAnswer: (answer: Answer) => void;
  readonly #dataPath: string;

  /** It searches the catalog, unless it is given the path of other data. */
  constructor(onAnswer: (answer: Answer) => void, dataPath = sitePaths.searchData) {
    this.#onAnswer = onAnswer;
    this.#dataPath = dataPath;
    // The catalog is fetched after the first view, and before it is needed. Other data waits for the first question.
    if (dataPath !== sitePaths.searchData) return;
    addEventListener("load", () => (window.requestIdleCallback ?? setTimeout)(() => this.#started()));
  }

  ask(question: Question): void {
    this.#isWanted = true;
    this.#waiting = this.#isBusy ? question : undefined;
    if (this.#isBusy) return;
    this.#isBusy = true;
    this.#started().postMessage(question);
  }

  cancel(): void {
    this.#isWanted = false;
    this.#waiting = undefined;
  }

  #started(): Worker {
    if (this.#worker) return this.#worker;
    this.#worker = new Worker(new URL("./search-worker.ts", import.meta.url), { type: "module" });
    this.#worker.postMessage(this.#dataPath);
    this.#worker.addEventListener("message", ({ data }) => this.#answered(data));
    this.#worker.addEventListener("error", () => {
      this.#worker?.terminate();
      this.#worker = undefined;
      this.#answered(null);
    });
    return this.#worker;
  }

  #answered(answer: Answer): void {
    this.#isBusy = false;
    if (this.#waiting) this.ask(this.#waiting);
    else if (this.#isWanted) this.#onAnswer(answer);
  }
}

export const SEARCH_UNAVAILABLE = "The search data could not be loaded. Check your connection, and type again.";
