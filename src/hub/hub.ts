import { join } from "node:path";
import { realPath } from "../formats/files.node.ts";
import type { AgentSelection } from "../formats/types.ts";
import { secretsOf } from "../local/servers/secrets.ts";
import { watchedFiles } from "../local/servers/servers.ts";
import { readServers } from "../local/servers/store.ts";
import { AgentView } from "./agent-view.ts";
import { CallLog } from "./call-log.ts";
import { readOnChange } from "./file-poll.ts";
import { type Log, logFailure } from "./log.ts";
import { Pool, type PooledServer } from "./servers/pool.ts";
import type { Timing } from "./servers/upstream.ts";
import type { Source, SourceContext } from "./source.ts";
import { atMost, type View } from "./view.ts";

/** How long the servers get to exit by themselves. The watchdog kills what is left. */
const SHUTDOWN_MS = 1500;

interface HubOptions extends Timing {
  compact?: boolean;
  log: Log;
}

/** An agent's folder, or a selection that never changes. */
export type Audience = string | AgentSelection;

/** The installed servers and any other sources, and each agent's view of them. */
export class Hub implements SourceContext {
  readonly log: Log;
  readonly callLog: CallLog;
  passLog?: SourceContext["passLog"];
  readonly #options: HubOptions;
  readonly #pool: Pool;
  /** By the real path of each project's folder. */
  readonly #projectPools = new Map<string, Pool>();
  readonly #builtIn: Source[] = [];
  readonly #agents: AgentView[] = [];
  #isLogDue = false;
  /** Forgotten at each change, such as the start of a server, which may read a new secret. */
  #secrets?: string[];

  /** Throws a `FindingError` when the local state cannot be read. */
  constructor(options: HubOptions) {
    this.log = options.log;
    this.callLog = new CallLog(options.log);
    this.#options = options;
    this.#pool = new Pool(this, options);
    this.#watch(
      () => watchedFiles(this.#pool.servers.map(({ server }) => server)),
      () => this.#pool.update(readServers()),
    );
  }

  /** Gives every agent one more source, such as the skills. It comes after the agent's servers. */
  add(source: Source): void {
    this.#builtIn.push(source);
    this.changed();
  }

  /** Throws a `FindingError` when the agent's file cannot be read. */
  async viewFor(audience: Audience): Promise<View> {
    const agent = new AgentView(this.#pool, this.#builtIn, this.#options.compact);
    if (typeof audience === "string") await this.#followFolder(agent, audience);
    else agent.file = { selection: audience, findings: [] };
    agent.view.logCall = (params, call) => this.callLog.begin(agent.file.folder, params, call, agent.view);
    this.#agents.push(agent);
    agent.logChanges(this.log);
    return agent.view;
  }

  changed(): void {
    this.#secrets = undefined;
    for (const agent of this.#agents) agent.invalidate();
    if (this.#isLogDue || this.#agents.length === 0) return;
    this.#isLogDue = true;
    setImmediate(() => {
      this.#isLogDue = false;
      for (const agent of this.#agents) agent.logChanges(this.log);
      const wanted = new Set(this.#agents.flatMap(({ servers }) => servers));
      for (const { source } of this.#servers) if (!wanted.has(source)) source.stopWhenIdle();
    });
  }

  /** From now on, the call log keeps each call's arguments. An agent may pass one server's secret to another, so all are masked. */
  async logArguments(): Promise<void> {
    const { maskArguments } = await import("../local/calls/mask.ts");
    this.callLog.keepArguments = (given) => {
      this.#secrets ??= this.#servers.flatMap(({ server }) => secretsOf(server));
      return maskArguments(given, this.#secrets);
    };
  }

  async close(): Promise<void> {
    this.callLog.flush();
    const closing = [
      ...this.#servers.map(({ source }) => source.close("now")),
      ...this.#builtIn.map((source) => source.close?.()),
    ];
    await atMost(SHUTDOWN_MS, Promise.allSettled(closing));
  }

  get #servers(): PooledServer[] {
    return [this.#pool, ...this.#projectPools.values()].flatMap(({ servers }) => servers);
  }

  /** Keeps an agent's selection, and its project's own servers, as the files say. */
  async #followFolder(agent: AgentView, path: string): Promise<void> {
    const [{ readAgent }, { projectFiles, projectServers }] = await Promise.all([
      import("../local/agents.ts"),
      import("../local/project/servers.ts"),
    ]);
    const folder = realPath(path);
    const pool = this.#projectPools.get(folder) ?? new Pool(this, this.#options);
    this.#projectPools.set(folder, pool);
    agent.projectPool = pool;
    const files = () => [
      join(path, "mcp_registry.json"),
      ...projectFiles(
        folder,
        pool.servers.map(({ server }) => server),
      ),
    ];
    this.#watch(files, () => {
      try {
        agent.file = readAgent(path);
      } finally {
        // A withdrawal must arrive even while the agent's file has a fault in it.
        if (agent.file.folder) pool.update(projectServers({ folder, selection: agent.file.selection }));
        this.changed();
      }
    });
  }

  /** A file that goes bad while the hub runs is reported, and its last good state stays in force. */
  #watch(files: () => string[], read: () => void): void {
    const readAndTell = () => {
      read();
      this.changed();
    };
    readOnChange(files, readAndTell, (cause) => logFailure(this.log, "reload_failed", cause));
  }
}
