import { ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/client";
import type { ExtraList } from "../contract/extras.ts";
import { about, type Finding, FindingError, warning } from "../findings/finding.ts";
import type { Listed, Tool, Variant } from "../formats/types.ts";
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
  /** What differs for a capable client, if `listVariants` was asked. */
  variants?: Variant[];
  prompts?: Listed[];
  resources?: Listed[];
  resource_templates?: Listed[];
  /** The lists that the server failed to give. Any other list that is missing above is empty. */
  failed?: ExtraList[];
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
    const problem = about("The server", `failed to list its tools: ${summary(cause)}`);
    throw new FindingError({ ...finding, ...problem, code: "PROBE_LIST_FAILED" });
  });
  const instructions = client.getInstructions();
  return {
    protocol_version: protocolVersion,
    ...(instructions && { instructions }),
    ...wellFormedTools(sent, protocolVersion),
  };
}

/** Lists prompts, resources and resource templates. A failure to list one of them is only a warning. */
export async function listExtras(
  connection: Connection,
  timeoutMs = DEFAULT_TIMEOUT_MS,
): Promise<Pick<Listing, ExtraList | "failed" | "findings">> {
  const advertised = EXTRAS.filter(({ capability }) => connection.client.getServerCapabilities()?.[capability]);
  const lists = await Promise.all(
    advertised.map(async ({ field, method, key }) => {
      try {
        const sent = await allPages(connection, method, key, Math.min(timeoutMs, EXTRAS_TIMEOUT_MS));
        return { field, hasFailed: false, ...wellFormedItems(sent, method) };
      } catch (cause) {
        const hasFailed = !(key === "resourceTemplates" && isUnknownMethod(cause));
        return { field, hasFailed, items: [], findings: hasFailed ? [extraFailed(method, cause)] : [] };
      }
    }),
  );
  const failed = lists.filter(({ hasFailed }) => hasFailed).map(({ field }) => field);
  return {
    ...Object.fromEntries(lists.filter(({ items }) => items.length > 0).map(({ field, items }) => [field, items])),
    ...(failed.length > 0 && { failed }),
    findings: lists.flatMap(({ findings }) => findings),
  };
}

/** Lists all that a server offers. `timeLeft` gives each step its time limit, in milliseconds. */
export async function listEverything(
  connection: Connection,
  timeLeft?: () => number,
): Promise<{ listing: Listing; toolsListedAt: number }> {
  const tools = await listTools(connection, timeLeft?.());
  const toolsListedAt = performance.now();
  const extras = await listExtras(connection, timeLeft?.());
  return { listing: { ...tools, ...extras, findings: [...tools.findings, ...extras.findings] }, toolsListedAt };
}

const extraFailed = (method: string, cause: unknown): Finding =>
  warning("PROBE_LIST_FAILED", {
    ...about("The server", `advertises ${method.split("/")[0]}, but ${method} failed: ${summary(cause)}`),
    why: "Some clients show this as an error, though the tools work.",
    fix: `Make the server answer ${method}, or stop advertising the capability.`,
  });
