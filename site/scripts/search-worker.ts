// Fetches the search data, indexes it and answers queries, all off the page's thread.
import type { SearchDocument } from "../../src/search/documents.ts";
import { createSearch, type Search, type SearchAnswer, type SearchOptions } from "../../src/search/search.ts";
import type { WordLists } from "../../src/search/vocabulary.ts";
import { fetchJson } from "./fetch-json.ts";

export interface Question extends SearchOptions {
  query: string;
}

/** Null when the data could not be fetched. The next question tries again. */
export type Answer = SearchAnswer | null;

/** The commonest first. */
const INITIALS = "scpadmtrfgbeilnwhuokvjqzyx";

let dataPath = "";
let loading: Promise<Search | undefined>;

async function load(): Promise<Search | undefined> {
  const data = await fetchJson<{ documents: SearchDocument[] } & WordLists>(dataPath).catch(() => undefined);
  const search = data && createSearch(data.documents, data);
  if (search) setTimeout(warmUp, 0, search, INITIALS);
  return search;
}

/** A word's first letter is the slowest query, once. So each is asked ahead, with a pause for real questions between. */
function warmUp(search: Search, letters: string): void {
  search(letters.charAt(0));
  if (letters.length > 1) setTimeout(warmUp, 0, search, letters.slice(1));
}

// The first message is the path of the data, and the others are questions.
addEventListener("message", async ({ data }: MessageEvent<string | Question>) => {
  if (typeof data === "string") {
    dataPath = data;
    loading = load();
    return;
  }
  if (!(await loading)) loading = load();
  postMessage(((await loading)?.(data.query, data) ?? null) satisfies Answer);
});
