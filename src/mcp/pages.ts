import { ProtocolError, type StandardSchemaV1 } from "@modelcontextprotocol/client";
import { about, error, type Finding, FindingError } from "../findings/finding.ts";
import { counted, withCommas } from "../findings/text.ts";
import { countKeys, isObject } from "../formats/json-value.ts";
import { LIMITS, tooLarge } from "../formats/limits.ts";
import type { Connection } from "./connect.ts";
import { withDeadline } from "./deadline.ts";
import { wellFormedTools } from "./well-formed.ts";

/** Enough for the most tools that there may be, one to a page. */
const MAX_PAGES = LIMITS.tools + 1;

/** The SDK's own schema refuses a whole list for one bad tool. */
export const ANYTHING: StandardSchemaV1 = {
  "~standard": { version: 1, vendor: "hive-mcp", validate: (value) => ({ value }) },
};

/** In 2026-07-28 the SDK checks a tool list whatever schema it is given, so a page that it refuses is read from the raw message. */
async function requestPage(
  { client, transport, protocolVersion }: Connection,
  method: string,
  params: Record<string, unknown>,
  timeout: number,
): Promise<unknown> {
  const request = () => client.request({ method, params }, ANYTHING, { timeout });
  if (method !== "tools/list" || client.getProtocolEra() !== "modern") return request();
  const deliver = transport.onmessage;
  let page: { tools: unknown[] } | undefined;
  const watch: typeof deliver = (message, extra) => {
    if ("result" in message && Array.isArray(message.result?.tools))
      page = { ...message.result, tools: message.result.tools };
    deliver?.(message, extra);
  };
  transport.onmessage = watch;
  try {
    return await request();
  } catch (cause) {
    if (page && wellFormedTools(page.tools, protocolVersion).findings.length > 0) return page;
    throw cause;
  } finally {
    if (transport.onmessage === watch) transport.onmessage = deliver;
  }
}

/** A cursor is opaque and may repeat, so only the limits end a list that does not end by itself. */
export function allPages(connection: Connection, method: string, key: string, timeout: number): Promise<unknown[]> {
  return withDeadline(timeout, connection.server.exited, async (signal) => {
    const items: unknown[] = [];
    let bytes = 0;
    let cursor: unknown;
    let firstPage: string | undefined;
    for (let page = 1; page <= MAX_PAGES; page++) {
      signal.throwIfAborted();
      const result = await requestPage(connection, method, page === 1 ? {} : { cursor }, timeout).catch((cause) => {
        if (cursor !== "" || !(cause instanceof ProtocolError)) throw cause;
        return { [key]: [] };
      });
      const sent = isObject(result) ? result[key] : undefined;
      if (!isObject(result) || !Array.isArray(sent)) throw new Error(`its answer has no list of ${key}`);
      // In a contract, the list is nested one level deeper.
      if (countKeys(sent, LIMITS.nesting - 1) === undefined)
        throw overLimit({ what: `${method} is nested more than ${LIMITS.nesting} levels deep, which is the limit` });
      const text = JSON.stringify(sent);
      // An empty cursor is a cursor, but some servers end a list with it, and then refuse it or start again.
      if (cursor === "" && text === firstPage) return items;
      firstPage ??= text;
      bytes += Buffer.byteLength(text);
      if (bytes > LIMITS.toolListBytes) throw new FindingError(tooLarge(method, bytes, LIMITS.toolListBytes));

      cursor = result.nextCursor;
      const isLast = cursor === undefined || cursor === null;
      const count = items.length + sent.length;
      if (count > LIMITS.tools) {
        const excess = `${withCommas(count)} ${key}, and the limit is ${withCommas(LIMITS.tools)}`;
        throw isLast ? overLimit(about("The server", `lists ${excess}`)) : endless(method, `after ${excess}`);
      }
      items.push(...sent);
      if (isLast) return items;
    }
    throw endless(method, `after ${counted(MAX_PAGES, "page")}, which is the limit`);
  });
}

const overLimit = (problem: Pick<Finding, "what" | "subject">): FindingError =>
  new FindingError(
    error("LIMIT_EXCEEDED", { ...problem, why: "A larger list is refused.", fix: "Make the list smaller." }),
  );

const endless = (method: string, when: string): FindingError =>
  new FindingError(
    error("PROBE_ENDLESS_PAGES", {
      what: `${method} still has a next page ${when}`,
      why: "A client would never finish listing.",
      fix: "Leave `nextCursor` out of the last page.",
    }),
  );
