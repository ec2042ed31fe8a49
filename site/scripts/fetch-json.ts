import { href } from "../markup/links.ts";

const TIME_LIMIT = 60_000;

/** A JSON file of the site, or undefined when there is none. Any other failure throws. */
export async function fetchJson<T>(path: string): Promise<T | undefined> {
  const response = await fetch(href(path), { signal: AbortSignal.timeout(TIME_LIMIT) });
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response.json();
}
