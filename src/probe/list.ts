import { ProtocolError, ProtocolErrorCode, type StandardSchemaV1 } from "@modelcontextprotocol/client";
import { error, type Finding, FindingError, warning } from "../findings/finding.ts";
import { counted, withCommas } from "../findings/text.ts";
import { countKeys, isObject } from "../formats/json-value.ts";
import { LIMITS, tooLarge } from "../formats/limits.ts";
import type { Listed, Tool } from "../formats/types.ts";
import { type Connection, DEFAULT_TIMEOUT_MS } from "./connect.ts";
import { withDeadline } from "./deadline.ts";
import { explainFailure, summary } from "./failure.ts";
import { wellFormedItems, wellFormedTools } from "./well-formed.ts";

/** Enough for the most tools that there may be, one to a page. */
const MAX_PAGES = LIMITS.tools + 1;

/** A server that ignores a request for prompts or resources must not use up the whole time limit. */
const EXTRAS_TIMEOUT_MS = 5000;

/** What a server offers, in its own order and words. */
export interface Listing {
  protocol_version: string;
  instructions?: string;
  /** The well-formed ones. Each of the others has an error in `findings`. */
  tools: Tool[];
  prompts?: Listed[];
  resources?: Listed[];
  resource_templates?: Listed[];
  findings: Finding[];
}

/** The SDK's own schema refuses a whole list for one bad tool. */
const ANYTHING: StandardSchemaV1 = {
  "~standard": { version: 1, vendor: "hive-mcp", validate: (value) => ({ value }) },
};

const EXTRAS = [
  { field: "prompts", capability: "prompts", method: "prompts/list", key: "prompts" },
  { field: "resources", capability: "resources", method: "resources/list", key: "resources" },
  {
    field: "resource_templates",
    capability: "resources",
    method: "resources/templates/list",
    key: "resourceTemplates",
  },
] as const;

const isUnknownMethod = (cause: unknown): boolean =>
  cause instanceof ProtocolError && cause.code === ProtocolErrorCode.MethodNotFound;

/** Throws a `FindingError` when there is no list to be had. */
export async function listTools(connection: Connection, timeoutMs = DEFAULT_TIMEOUT_MS): Promise<Listing> {
  const { client, server, protocolVersion } = connection;
  const isAdvertised = client.getServerCapabilities()?.tools !== undefined;
  const sent = await (isAdvertised
    ? allPages(connection, "tools/list", "tools", timeoutMs)
    : Promise.resolve([])
  ).catch(async (cause) => {
    if (cause instanceof FindingError) throw cause;
    const finding = await explainFailure(cause, server);
    if (finding.code !== "PROBE_PROTOCOL") throw new FindingError(finding);
    const what = `The server failed to list its tools: ${summary(cause)}`;
    throw new FindingError(error("PROBE_LIST_FAILED", { ...finding, what }));
  });
  const instructions = client.getInstructions();
  return { protocol_version: protocolVersion, ...(instructions && { instructions }), ...wellFormedTools(sent) };
}

/** Prompts and resources. A failure to list them is a warning. */
export async function listExtras(
  connection: Connection,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<Pick<Listing, (typeof EXTRAS)[number]["field"] | "findings">> {
  const offered = EXTRAS.filter(({ capability }) => connection.client.getServerCapabilities()?.[capability]);
  const lists = await Promise.all(
    offered.map(({ method, key }) =>
      allPages(connection, method, key, Math.min(timeoutMs, EXTRAS_TIMEOUT_MS)).then(
        (sent) => wellFormedItems(sent, method),
        (cause) => {
          const hasNoTemplates = key === "resourceTemplates" && isUnknownMethod(cause);
          return { items: [], findings: hasNoTemplates ? [] : [extraFailed(method, cause)] };
        },
      ),
    ),
  );
  const filled = offered.flatMap(({ field }, index) =>
    lists[index]?.items.length ? [[field, lists[index].items]] : [],
  );
  return { ...Object.fromEntries(filled), findings: lists.flatMap(({ findings }) => findings) };
}

const extraFailed = (method: string, cause: unknown): Finding =>
  warning("PROBE_LIST_FAILED", {
    what: `The server advertises ${method.split("/")[0]}, but ${method} failed: ${summary(cause)}`,
    why: "Some clients show this as an error, though the tools work.",
    fix: `Make the server answer ${method}, or stop advertising the capability.`,
  });

/** A cursor is opaque and may repeat, so only the limits end a list that does not end by itself. */
function allPages({ client, server }: Connection, method: string, key: string, timeout: number): Promise<unknown[]> {
  return withDeadline(timeout, server.exited, async (signal) => {
    const items: unknown[] = [];
    let bytes = 0;
    let cursor: unknown;
    for (let page = 1; page <= MAX_PAGES; page++) {
      signal.throwIfAborted();
      const result = await client.request({ method, params: page === 1 ? {} : { cursor } }, ANYTHING, { timeout });
      const sent = isObject(result) ? result[key] : undefined;
      if (!isObject(result) || !Array.isArray(sent)) throw new Error(`its answer has no list of ${key}`);
      // A contract holds the list one level down.
      if (countKeys(sent, LIMITS.nesting - 1) === undefined)
        throw overLimit(`${method} is nested more than ${LIMITS.nesting} levels deep, which is the limit`);
      bytes += Buffer.byteLength(JSON.stringify(sent));
      if (bytes > LIMITS.toolListBytes) throw new FindingError(tooLarge(method, bytes, LIMITS.toolListBytes));

      cursor = result.nextCursor;
      const isLast = cursor === undefined || cursor === null || cursor === "";
      const count = items.length + sent.length;
      if (count > LIMITS.tools) {
        const excess = `${withCommas(count)} ${key}, and the limit is ${withCommas(LIMITS.tools)}`;
        throw isLast ? overLimit(`The server lists ${excess}`) : endless(method, `after ${excess}`);
      }
      items.push(...sent);
      if (isLast) return items;
    }
    throw endless(method, `after ${counted(MAX_PAGES, "page")}, which is the limit`);
  });
}

const overLimit = (what: string): FindingError =>
  new FindingError(error("LIMIT_EXCEEDED", { what, why: "A larger list is refused.", fix: "Make the list smaller." }));

const endless = (method: string, when: string): FindingError =>
  new FindingError(
    error("PROBE_ENDLESS_PAGES", {
      what: `${method} still has a next page ${when}`,
      why: "A client would never finish listing.",
      fix: "Leave `nextCursor` out of the last page.",
    }),
  );
