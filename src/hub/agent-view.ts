import type { Finding } from "../findings/finding.ts";
import type { AgentSelection } from "../formats/types.ts";
import { type Selectable, type Selection, selectServers } from "../selection/select.ts";
import { resolveTools } from "../selection/tools.ts";
import { compactSource } from "./compact.ts";
import type { Log } from "./log.ts";
import type { Pool, PooledServer } from "./servers/pool.ts";
import type { ServerSource } from "./servers/server-source.ts";
import type { Source } from "./source.ts";
import { buildTable, type Offered, offeredBy, type Table } from "./table.ts";
import { View } from "./view.ts";

type Candidate = Offered & Selectable & { pooled?: PooledServer };

function candidateOf(pooled: PooledServer): Candidate {
  const { server, source, refusal } = pooled;
  const { tags, hive } = server.manifest;
  const state = { version: server.version, enabled: server.enabled && !refusal };
  const needsSync = refusal?.reason === "needs_sync" ? refusal : undefined;
  const offered = offeredBy(source);
  // Until a server has listed its tools, all that is offered in its name is the hub's tool to sign in.
  const hubTools = offered.offer.isUnknown ? new Set(offered.tools.map(({ name }) => name)) : undefined;
  const ruled = { rules: server.rules, markedTools: server.manifest.tools, hubTools };
  return { ...offered, ...state, ...ruled, needsSync, tags, hive, countedTools: source.tools, pooled };
}

/** Clients do not show the hub's log, so the agent is told which of the project's servers are missing, and why. */
function syncNotice(servers: PooledServer[]): string | undefined {
  const names = servers.filter(({ refusal }) => refusal?.reason === "needs_sync").map(({ server }) => server.name);
  if (names.length === 0) return undefined;
  return `These servers of the project wait for the user's consent: ${names.join(", ")}. Ask the user to run \`hive-mcp sync\` in the project's folder. Do not run it for them.`;
}

function compactView(full: View): View {
  const source = compactSource(full);
  return new View(() => {
    const offered = [offeredBy(source)];
    return buildTable(offered, resolveTools(offered));
  });
}

/** One agent's share of the hub: it asks `selection/` what the agent gets, and logs the answer. */
export class AgentView {
  /** What the agent's clients see: all of its tools, or with `--compact`, three tools that lead to them. */
  readonly view: View;
  /** The agent's `mcp_registry.json`, with the warnings from reading it. */
  file: { selection: AgentSelection; findings: Finding[]; folder?: string } = { selection: {}, findings: [] };
  /** Its project's own servers, which no agent in another folder can reach. */
  projectPool?: Pool;
  readonly #pool: Pool;
  readonly #full: View;
  #selection?: Selection<Candidate>;
  #logged = new Set<string>();

  constructor(pool: Pool, builtIn: readonly Source[], compact: boolean | undefined) {
    this.#pool = pool;
    this.#full = new View(() => this.#select(builtIn.map(offeredBy)));
    this.view = compact ? compactView(this.#full) : this.#full;
  }

  /** The installed servers that the agent gets. */
  get servers(): ServerSource[] {
    return this.#selection?.selected.flatMap(({ server }) => server.pooled?.source ?? []) ?? [];
  }

  invalidate(): void {
    this.#full.invalidate();
    this.view.invalidate();
  }

  /** Logs each server's status, each tool that the agent does not get, and each warning, unless it was logged last time. */
  logChanges(log: Log): void {
    const before = this.#logged;
    this.#logged = new Set();
    for (const [event, fields] of this.#logLines()) {
      const line = JSON.stringify(fields);
      this.#logged.add(line);
      if (!before.has(line)) log(event, { ...fields, agent: this.file.folder });
    }
  }

  /** A name in the project's file never leads to the machine's server of that name. */
  get #available(): PooledServer[] {
    const { servers } = this.file.selection;
    if (!servers) return this.#pool.servers;
    const ofMachine = this.#pool.servers.filter(({ server }) => !Object.hasOwn(servers, server.name));
    return [...(this.projectPool?.servers ?? []), ...ofMachine];
  }

  #select(builtIn: Candidate[]): Table {
    const ofMachine = this.#pool.servers.map(({ server }) => server);
    const selection = selectServers(this.file.selection, this.#available.map(candidateOf), builtIn, ofMachine);
    this.#selection = selection;
    for (const source of this.servers) source.discoverTools();
    const table = buildTable([...selection.selected.map(({ server }) => server), ...builtIn], selection);
    const instructions = [syncNotice(this.projectPool?.servers ?? []), table.instructions].filter(Boolean).join("\n\n");
    return { ...table, instructions: instructions || undefined };
  }

  *#logLines(): Iterable<[event: string, fields: object]> {
    // Reading the table makes the selection again if something has changed.
    void this.#full.table;
    const { selected, skipped, shadowed, denied, findings } = this.#selection as Selection<Candidate>;
    for (const { server, tools } of selected) {
      const status = server.pooled?.source.status;
      yield ["server", { server: server.name, status, tools_loaded: tools.length, skipped_reason: null }];
    }
    for (const each of skipped) {
      const refusal =
        each.reason === "disabled" && this.#available.find(({ server }) => server.name === each.name)?.refusal;
      const { reason, what, fix } = refusal || each;
      yield ["server", { server: each.name, status: "skipped", tools_loaded: 0, skipped_reason: reason, what, fix }];
    }
    for (const tool of shadowed) yield ["tool_shadowed", tool];
    for (const tool of denied) yield ["tool_denied", tool];
    for (const finding of [...this.file.findings, ...findings]) yield ["selection_warning", finding];
  }
}
