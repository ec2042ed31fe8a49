import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import { type Finding, FindingError, warning } from "../findings/finding.ts";
import type { Listed, Tool } from "../formats/types.ts";
import { type Connection, DEFAULT_TIMEOUT_MS } from "./connect.ts";
import { explainFailure, summary } from "./failure.ts";
import { allPages } from "./pages.ts";
import { wellFormedItems, wellFormedTools } from "./well-formed.ts";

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
    throw new FindingError({ ...finding, code: "PROBE_LIST_FAILED", what });
  });
  const instructions = client.getInstructions();
  return {
    protocol_version: protocolVersion,
    ...(instructions && { instructions }),
    ...wellFormedTools(sent, protocolVersion),
  };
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
