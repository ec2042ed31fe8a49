import { error, type Finding } from "../findings/finding.ts";
import { listed, quoted } from "../findings/text.ts";
import { isObject } from "../formats/json-value.ts";
import type { Call } from "./call.ts";
import { type Params, type Result, RPC, RpcError } from "./protocol/messages.ts";
import { schemeOwner, templateOwner } from "./resource-owner.ts";
import type { Source, SourceMethod } from "./source.ts";
import type { Route, Table } from "./table.ts";
import type { View } from "./view.ts";

const REMEMBERED_LINKS = 1000;

/** The resources that an agent's tool results pointed to, which may not be in any list. */
const linksByView = new WeakMap<View, Map<string, Source>>();

function rememberLinks(view: View, source: Source, { content }: Result): void {
  if (!Array.isArray(content)) return;
  for (const item of content) {
    if (item?.type !== "resource_link") continue;
    const links = linksByView.get(view) ?? new Map<string, Source>();
    linksByView.set(view, links.set(item.uri, source));
    if (links.size > REMEMBERED_LINKS) links.delete(links.keys().next().value as string);
  }
}

export async function toolNotFound(name: unknown, { lists, sources }: Table): Promise<Finding> {
  const { didYouMean } = await import("../findings/did-you-mean.ts");
  const known = lists.tools.map((tool) => tool.name);
  const unknown = sources.flatMap((source) => (source.offer().isUnknown ? source.name : []));
  const advice =
    unknown.length > 0
      ? `${listed(unknown.map(quoted), "and")} gave no tools yet. Call again in a moment, or find out why: hive-mcp health`
      : "List the tools again. `hive-mcp why-not` explains a missing server.";
  return error("MCP_TOOL_NOT_FOUND", {
    what: `There is no tool ${quoted(name)}`,
    why: "No server that this agent is given lists it.",
    fix: didYouMean(String(name), known) ?? advice,
  });
}

async function routeAfterWaiting(view: View, list: "tools" | "prompts", name: unknown): Promise<Route> {
  await view.prepare(list);
  const route = view.table[list].get(name as string);
  if (route) return route;
  if (list === "prompts") throw new RpcError(RPC.invalidParams, `There is no prompt ${quoted(name)}`);
  const finding = await toolNotFound(name, view.table);
  throw new RpcError(RPC.invalidParams, `${finding.code}: ${finding.what}. ${finding.fix}`, { findings: [finding] });
}

export async function resourceOwner(view: View, uri: unknown): Promise<Source> {
  if (typeof uri !== "string") throw new RpcError(RPC.invalidParams, 'The request has no "uri"');
  const named = () => {
    const linked = linksByView.get(view)?.get(uri);
    if (linked && view.table.sources.includes(linked)) return linked;
    return view.table.resources.get(uri) ?? templateOwner(view.table, uri);
  };
  if (!named()) await Promise.all([view.prepare("resources"), view.prepare("resourceTemplates")]);
  const source = named() ?? schemeOwner(view.table, uri);
  if (source) return source;
  throw new RpcError(RPC.resourceNotFound, `There is no resource ${quoted(uri)}`, { uri });
}

async function locate(view: View, method: SourceMethod, params: Params): Promise<[Source, Params]> {
  if (method === "resources/read") return [await resourceOwner(view, params.uri), params];
  const isCompletion = method === "completion/complete";
  const subject = isCompletion && isObject(params.ref) ? params.ref : params;
  if (isCompletion && subject.type === "ref/resource") return [await resourceOwner(view, subject.uri), params];
  const list = method === "tools/call" ? "tools" : "prompts";
  const { source, name } =
    view.table[list].get(subject.name as string) ?? (await routeAfterWaiting(view, list, subject.name));
  return [source, isCompletion ? { ...params, ref: { ...subject, name } } : { ...params, name }];
}

/** Waits for the sources that may yet have the tool. If none has, it notes why for the call log. */
async function locateTool(view: View, params: Params, call: Call): Promise<[Source, Params]> {
  call.target = { params };
  try {
    return await locate(view, "tools/call", params);
  } catch (cause) {
    const denied = view.table.denied.get(params.name as string);
    call.target = denied
      ? { source: denied.source, params: { ...params, name: denied.name }, refusal: "refused" }
      : { params, refusal: "unknown" };
    throw cause;
  }
}

/** Takes a request to the source that offers what it names. */
export async function route(view: View, method: SourceMethod, params: Params, call: Call): Promise<Result> {
  const tool = method === "tools/call" ? view.table.tools.get(params.name as string) : undefined;
  // Nearly every request is a call to a known tool, so this path avoids an `await`.
  const [source, renamed] = tool
    ? [tool.source, tool.name === params.name ? params : Object.assign({}, params, { name: tool.name })]
    : await (method === "tools/call" ? locateTool(view, params, call) : locate(view, method, params));
  call.target = { source, params: renamed };
  call.onRouted?.(source, call);
  const result = await source.request(method, renamed, call);
  rememberLinks(view, source, result);
  return result;
}
