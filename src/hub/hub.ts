import { join } from "node:path";
import type { AgentSelection } from "../formats/types.ts";
import { watchedFiles } from "../local/servers/servers.ts";
import { AgentView } from "./agent-view.ts";
import { readOnChange } from "./file-poll.ts";
import { type Log, logFailure } from "./log.ts";
import { Pool } from "./servers/pool.ts";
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
  passLog?: SourceContext["passLog"];
  readonly #options: HubOptions;
  readonly #pool: Pool;
  readonly #builtIn: Source[] = [];
  readonly #agents: AgentView[] = [];
  #isLogDue = false;

  /** Throws a `FindingError` when the local state cannot be read. */
  constructor(options: HubOptions) {
    this.log = options.log;
    this.#options = options;
    this.#pool = new Pool(this, options);
    this.#watch(
      () => watchedFiles(this.#pool.servers.map(({ server }) => server)),
      () => this.#pool.read(),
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
    if (typeof audience === "string") {
      const { readAgent } = await import("../local/agents.ts");
      this.#watch(
        () => [join(audience, "mcp_registry.json")],
        () => {
          agent.file = readAgent(audience);
        },
      );
    } else agent.file = { selection: audience, findings: [] };
    this.#agents.push(agent);
    agent.logChanges(this.log);
    return agent.view;
  }

  changed(): void {
    for (const agent of this.#agents) agent.invalidate();
    if (this.#isLogDue || this.#agents.length === 0) return;
    this.#isLogDue = true;
    setImmediate(() => {
      this.#isLogDue = false;
      for (const agent of this.#agents) agent.logChanges(this.log);
      const wanted = new Set(this.#agents.flatMap(({ servers }) => servers));
      for (const { source } of this.#pool.servers) if (!wanted.has(source)) source.stopWhenIdle();
    });
  }

  async close(): Promise<void> {
    const closing = [
      ...this.#pool.servers.map(({ source }) => source.close("now")),
      ...this.#builtIn.map((source) => source.close?.()),
    ];
    await atMost(SHUTDOWN_MS, Promise.allSettled(closing));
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
