import type { AgentSelection } from "../../formats/types.ts";
import { selectServers } from "../../selection/select.ts";
import type { Table } from "../table.ts";
import type { PooledServer } from "./pool.ts";
import type { ServerSource } from "./server-source.ts";

export interface Selected {
  sources: ServerSource[];
  skipped: { name: string; reason: string; what: string; fix: string }[];
}

export function selectFrom(pooled: PooledServer[], selection: AgentSelection): Selected {
  const { selected, skipped } = selectServers(
    selection,
    pooled.map(({ server: { name, version, enabled, manifest }, source, refusal }) => ({
      name,
      version,
      enabled: enabled && !refusal,
      tags: manifest.tags,
      hive: manifest.hive,
      tools: source.tools,
      source,
    })),
  );
  const refusalOf = (name: string) => pooled.find(({ server }) => server.name === name)?.refusal;
  return {
    sources: selected.map(({ server }) => server.source),
    skipped: skipped.map((each) => (each.reason === "disabled" ? { ...each, ...refusalOf(each.name) } : each)),
  };
}

/** What the log says of an agent: a line for each server, and for each shadowed tool. */
export function reportOn({ sources, skipped }: Selected, table: Table): [event: string, fields: object][] {
  const loaded = new Map<unknown, number>();
  for (const { name } of table.lists.tools) {
    const source = table.tools.get(name)?.source;
    loaded.set(source, (loaded.get(source) ?? 0) + 1);
  }
  const servers = [
    ...sources.map((source) => ({
      server: source.name,
      status: source.status,
      tools_loaded: loaded.get(source) ?? 0,
      skipped_reason: null,
    })),
    ...skipped.map(({ name, reason, ...told }) => ({
      server: name,
      status: "skipped",
      tools_loaded: 0,
      skipped_reason: reason,
      ...told,
    })),
  ];
  return [
    ...servers.map((line): [string, object] => ["server", line]),
    ...table.shadowed.map((line): [string, object] => ["tool_shadowed", line]),
  ];
}
