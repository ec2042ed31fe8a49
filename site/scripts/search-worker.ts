// Fetches the search data, indexes it and answers queries, all off the page's thread.
import { sitePaths } from "../../src/catalog/site/paths.ts";
import type { SearchDocument } from "../../src/search/documents.ts";
import { createSearch, type Search, type SearchOptions } from "../../src/search/search.ts";
import { fetchJson } from "./fetch-json.ts";

export interface Question extends SearchOptions {
  query: string;
}

/** Null when the data could not be fetched. The next question tries again. */
export type Answer = ReturnType<Search> | null;

async function load(): Promise<Search | undefined> {
  const data = await fetchJson<{ documents: SearchDocument[]; synonyms: string[][] }>(sitePaths.searchData).catch(
    () => undefined,
  );
  return data && createSearch(data.documents, data.synonyms);
}

let loading = load();

addEventListener("message", async ({ data: { query, ...options } }: MessageEvent<Question>) => {
  if (!(await loading)) loading = load();
  postMessage(((await loading)?.(query, options) ?? null) satisfies Answer);
});
