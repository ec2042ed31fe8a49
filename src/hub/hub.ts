import { join } from "node:path";
import type { AgentSelection } from "../formats/types.ts";
import { watchedFiles } from "../local/servers/servers.ts";
import { compactSource } from "./compact.ts";
import { readOnChange } from "./file-poll.ts";
import { type Log, logFailure } from "./log.ts";
import { Pool } from "./servers/pool.ts";
import { reportOn, type Selected, selectFrom } from "./servers/selected.ts";
import type { Timing } from "./servers/upstream.ts";
import type { Source, SourceContext } from "./source.ts";
import { atMost, View } from "./view.ts";

/** Time for the servers to end by themselves. The probe's watchdog kills what is left. */
const GOODBYE_MS = 1500;

interface HubOptions extends Timing {
  compact?: boolean;
  log: Log;
}

/** An agent's folder, or a selection that never changes. */
export type Audience = string | AgentSelection;

interface Served {
  folder?: string;
  selection: AgentSelection;
  selected: Selected;
  full: View;
  /** The same, or its compact form. */
  shown: View;
  logged: Set<string>;
}

/** The installed servers and any other sources, and each agent's view of them. */
export class Hub implements SourceContext {
  readonly log: Log;
  passLog?: SourceContext["passLog"];
  readonly #options: HubOptions;
  readonly #pool: Pool;
  readonly #shared: Source[] = [];
  readonly #served: Served[] = [];
  #isReportDue = false;

  /** Throws a `FindingError` when the local state cannot be read. */
  constructor(options: HubOptions) {
    this.log = options.log;
    this.#options = options;
    this.#pool = new Pool(this, options);
    this.#follow(
      () => watchedFiles(this.#pool.servers.map(({ server }) => server)),
      () => this.#pool.read(),
    );
  }

  /** Gives every agent a source, behind its servers. */
  add(source: Source): void {
    this.#shared.push(source);
    this.changed();
  }

  /** Throws a `FindingError` when the agent's file cannot be read. */
  async viewFor(audience: Audience): Promise<View> {
    const folder = typeof audience === "string" ? audience : undefined;
    const full = new View(() => {
      served.selected = selectFrom(this.#pool.servers, served.selection);
      for (const source of served.selected.sources) source.learn();
      return [...served.selected.sources, ...this.#shared];
    });
    const compact = this.#options.compact && [compactSource(full)];
    const served: Served = {
      folder,
      selection: typeof audience === "string" ? {} : audience,
      selected: { sources: [], skipped: [] },
      full,
      shown: compact ? new View(() => compact) : full,
      logged: new Set(),
    };
    if (folder !== undefined) {
      const { readAgent } = await import("../local/agents.ts");
      this.#follow(
        () => [join(folder, "mcp_registry.json")],
        () => {
          served.selection = readAgent(folder).selection;
        },
      );
    }
    this.#served.push(served);
    this.#report(served);
    return served.shown;
  }

  changed(): void {
    for (const { full, shown } of this.#served) for (const view of [full, shown]) view.invalidate();
    if (this.#isReportDue || this.#served.length === 0) return;
    this.#isReportDue = true;
    setImmediate(() => {
      this.#isReportDue = false;
      for (const served of this.#served) this.#report(served);
      const wanted = new Set(this.#served.flatMap(({ selected }) => selected.sources));
      for (const { source } of this.#pool.servers) if (!wanted.has(source)) source.rest();
    });
  }

  async close(): Promise<void> {
    const closing = [
      ...this.#pool.servers.map(({ source }) => source.close("now")),
      ...this.#shared.map((source) => source.close?.()),
    ];
    await atMost(GOODBYE_MS, Promise.allSettled(closing));
  }

  /** A file that goes bad while the hub runs is reported, and its last good state stays in force. */
  #follow(files: () => string[], read: () => void): void {
    const readAndTell = () => {
      read();
      this.changed();
    };
    readOnChange(files, readAndTell, (cause) => logFailure(this.log, "reload_failed", cause));
  }

  /** Logs only what is new since the last time. */
  #report(served: Served): void {
    const { table } = served.full;
    const before = served.logged;
    served.logged = new Set();
    for (const [event, fields] of reportOn(served.selected, table)) {
      const line = JSON.stringify(fields);
      served.logged.add(line);
      if (!before.has(line)) this.log(event, { ...fields, agent: served.folder });
    }
  }
}
