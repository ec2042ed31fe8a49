import * as z from "zod/mini";
import { usageError } from "../../findings/finding.ts";
import { withCommas } from "../../findings/text.ts";
import { MEGABYTE } from "../../formats/limits.ts";
import { request } from "../../network/http.ts";
import { jsonOf, looseText, trusting } from "../../network/reply.ts";
import { UnreachableError } from "../../network/unreachable.ts";
import { readRecord, type SourceRecord } from "./record.ts";
import { isSetback, type Setback } from "./setback.ts";

const PAGE_SIZE = 100;
const MAX_PAGES = 1000;
const MAX_RECORDS = 100_000;
/** A static site sends its whole list as one page. */
const MAX_PAGE_BYTES = 64 * MEGABYTE;
const MAX_CURSOR_LENGTH = 2000;
const PAGE_TIME_MS = 60_000;
const LISTING_TIME_MS = 15 * 60_000;

const Listing = z.object({
  servers: z.array(z.unknown()),
  metadata: z.catch(z.object({ nextCursor: looseText }), {}),
});

export interface Page {
  /** The first page has none. */
  cursor?: string;
  nextCursor?: string;
  records: (SourceRecord | Setback)[];
}

/** A registry that speaks the official `v0.1` API. Its methods throw an `UnreachableError`. */
export class Source {
  /** With no password, since it is written into entries. */
  readonly address: string;
  readonly #base: string;

  /** `from` is the registry's address, with or without `/v0.1/servers`. */
  constructor(from: string) {
    const url = URL.parse(from);
    if (!url || !/^https?:$/.test(url.protocol))
      throw usageError("The source is not a web address", "Write it whole: https://registry.example.com.");
    const path = url.pathname.replace(/(\/v0\.1(\/servers)?)?\/*$/, "");
    this.address = url.origin + path;
    this.#base = `${new URL("/", url).href.slice(0, -1)}${path}/v0.1/servers`;
  }

  /** `fetch` follows 20 redirects at most, and the guard lets none of them reach another private address. */
  #get(path: string, query: Record<string, string>, maxBytes: number) {
    return request(`${this.#base}${path}?${new URLSearchParams({ ...query, include_deleted: "true" })}`, {
      ...trusting(this.address, { timeoutMs: PAGE_TIME_MS }),
      headers: { accept: "application/json" },
      maxBytes,
    });
  }

  async #page(cursor?: string) {
    const query = { limit: String(PAGE_SIZE), version: "latest", ...(cursor && { cursor }) };
    return { ...jsonOf(await this.#get("", query, MAX_PAGE_BYTES), Listing), cursor };
  }

  /** The pages from this cursor on. */
  async *pages(start: string | undefined): AsyncGenerator<Page> {
    const deadline = Date.now() + LISTING_TIME_MS;
    const visited = new Set<string | undefined>();
    let recordCount = 0;
    for (let next = start; ; ) {
      const page = this.#page(next);
      // A cursor from an earlier day may have expired, and must not stop every later run.
      const { servers, metadata, cursor } = await (next && visited.size === 0 ? page.catch(() => this.#page()) : page);
      visited.add(cursor);
      recordCount += servers.length;
      if (recordCount > MAX_RECORDS) throw new UnreachableError(`it sent over ${withCommas(MAX_RECORDS)} records`);
      next = metadata.nextCursor;
      const isUsable = !next || (!visited.has(next) && next.length <= MAX_CURSOR_LENGTH);
      const records = servers.map((item, index) => readRecord(item, `record ${index + 1} of page ${visited.size}`));
      yield { cursor, nextCursor: isUsable ? next : undefined, records };

      if (!next) return;
      if (!isUsable)
        throw new UnreachableError("it sent a cursor that is too long, or that leads back to an earlier page");
      if (visited.size === MAX_PAGES) throw new UnreachableError(`it sent over ${withCommas(MAX_PAGES)} pages`);
      if (Date.now() > deadline) throw new UnreachableError(`it took over ${LISTING_TIME_MS / 60_000} minutes`);
    }
  }

  /** A server's newest record. Undefined when the answer is not that server's record. */
  async latest(name: string): Promise<SourceRecord | "missing" | undefined> {
    const reply = await this.#get(`/${encodeURIComponent(name)}/versions/latest`, {}, MEGABYTE);
    if (reply.status === 404) return "missing";
    const record = readRecord(jsonOf(reply, z.unknown()), name);
    return !isSetback(record) && record.source === name ? record : undefined;
  }
}
