import type { Finding } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Tool } from "../../formats/types.ts";
import { asListedHere } from "../../local/running/local-paths.ts";
import type { SignIn } from "../../local/running/sign-in.ts";
import { withLatest } from "../../local/servers/latest.ts";
import { recordHealth, recordUse } from "../../local/servers/record.ts";
import { withoutSecrets } from "../../local/servers/secrets.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import type { Connection } from "../../mcp/connect.ts";
import type { Call } from "../call.ts";
import { findingsIn, logFailure } from "../log.ts";
import { jsonResult } from "../own-tools.ts";
import type { Params, Result } from "../protocol/messages.ts";
import type { ListName, Offer, Source, SourceContext, SourceMethod } from "../source.ts";
import { LIST_WAIT_MS } from "../view.ts";
import { Ledger } from "./ledger.ts";
import { offerOf, type Timing, Upstream } from "./upstream.ts";

/** Long enough for the first list to go out before the SDK loads. */
const RETRY_DELAY_MS = 300;
const RELEARN_AFTER_MS = 30_000;
const USE_NOTED_EVERY_MS = 600_000;

/** Clients hide a server's log, so a server whose tools only a signed-in user sees offers this in their place. */
const signInTool = (server: string): Tool => ({
  name: `sign_in_${server.replace(/\W/g, "_")}`,
  description: `Gives the address at which the user signs in to ${server}. Its tools appear after that.`,
  inputSchema: { type: "object" },
});

/** A user who runs only the hub must still learn that a server was withdrawn, and so must Hive's stored launch of it. */
async function checkStanding(server: InstalledServer): Promise<void> {
  if (server.kind !== "registry") return;
  await (await import("../../local/index/renew.ts")).renewIndex(server.index, [server]);
  if (withLatest([server])[0]?.withdrawn)
    await (await import("../../local/servers/edit.ts")).syncHiveLaunches([server]);
}

/** An installed server, offered from its known list and started at its first call. */
export class ServerSource implements Source {
  readonly name: string;
  readonly namespace?: string;
  readonly #server: InstalledServer;
  readonly #context: SourceContext;
  readonly #label: string;
  readonly #ledger: Ledger;
  readonly #upstream: Upstream;
  #learning?: Promise<void>;
  #hasFailed: boolean;
  #signIn?: SignIn;
  #forUser = (finding: Finding): Finding => finding;
  #useNotedAt = 0;
  #triedAt = 0;

  constructor(server: InstalledServer, known: KnownListing | undefined, context: SourceContext, timing: Timing) {
    this.name = server.name;
    this.namespace = server.manifest.hive?.tool_namespace;
    this.#server = server;
    this.#context = context;
    this.#label = `${quoted(server.name)} (${server.transport})`;
    this.#hasFailed = server.health.state === "failing";
    this.#ledger = new Ledger(server, known, context);
    this.#upstream = new Upstream(timing, {
      connect: () => this.#connect(),
      isKnown: () => this.#ledger.known !== undefined,
      listed: (seen, isAtStart) => this.#ledger.see(seen, isAtStart),
      admit: (name) => this.#ledger.admit(name, this.#label),
      explain: (finding) => this.#explain(finding),
      logged: (message) => context.passLog?.({ logger: this.name, ...message }),
      started: () => this.#noteHealth(this.#ledger.withheld?.finding.what),
      failedToStart: (cause) => {
        logFailure(context.log, "start_failed", cause, { server: this.name });
        this.#noteHealth(findingsIn(cause)[0]?.what);
      },
    });
  }

  get status(): "ready" | "drifted" | "starting" | "failed" | "auth_required" {
    if (this.#ledger.withheld) return "drifted";
    if (this.#signIn?.url) return "auth_required";
    if (this.#ledger.known) return "ready";
    return this.#hasFailed ? "failed" : "starting";
  }

  /** The tools that count towards an agent's `max_tools`. */
  get tools(): readonly { name: string }[] {
    return this.#ledger.known?.tools ?? this.#server.manifest.tools ?? [];
  }

  /** Takes the list that another command has recorded. A user's own server that is running knows better. */
  update(known: KnownListing | undefined): void {
    if (!known || (this.#upstream.isRunning && this.#server.kind !== "registry")) return;
    this.#inBackground(this.#ledger.accept(known).then((isCurrent) => isCurrent || this.rest()));
  }

  offer(): Offer {
    const { offered, withheld } = this.#ledger;
    if (offered || withheld)
      return {
        ...offerOf(offered && this.#server.kind === "registry" ? asListedHere(offered) : offered),
        withheld: withheld?.tools,
      };
    // A call to a tool that its manifest names waits for the start, or learns why that fails.
    const declared = new Set(this.tools.map(({ name }) => name));
    return { tools: this.#signIn?.url ? [signInTool(this.name)] : [], withheld: declared, isUnknown: true };
  }

  /** Finds out in the background what it offers, if that is not known. */
  learn(): void {
    if (!this.#ledger.known) this.#learning ??= this.#learn();
  }

  prepare(list: ListName): Promise<unknown> | undefined {
    // It may only have been down for a while.
    if (this.status === "failed" && Date.now() - this.#triedAt > RELEARN_AFTER_MS) this.#learning = this.#learn();
    return this.status === "starting" ? this.#learning : this.#upstream.refresh(list);
  }

  request(method: SourceMethod, params: Params, call: Call): Promise<Result> {
    if (!this.#ledger.known && params.name === signInTool(this.name).name) {
      return this.#upstream.start().then(() => jsonResult({ signed_in: true }));
    }
    if (Date.now() - this.#useNotedAt > USE_NOTED_EVERY_MS) {
      this.#useNotedAt = Date.now();
      this.#inBackground(recordUse(this.#server));
      this.#inBackground(checkStanding(this.#server));
    }
    if (this.#ledger.known) return this.#upstream.request(method, params, call);
    return this.#ledger.lookForContract().then(() => this.#upstream.request(method, params, call));
  }

  hold = (): (() => void) => this.#upstream.hold();
  subscribe: Upstream["subscribe"] = (uri, updated) => this.#upstream.subscribe(uri, updated);
  rest = (): void => this.#upstream.rest();

  close(how?: "now"): Promise<void> {
    this.#signIn?.abandon();
    return this.#upstream.close(how);
  }

  async #learn(): Promise<void> {
    this.#triedAt = Date.now();
    await new Promise((resolve) => setTimeout(resolve, this.#hasFailed ? RETRY_DELAY_MS : 0));
    // The hub may be gone before the start has failed, and the next one must not wait for it again.
    const slow = setTimeout(() => this.#noteHealth(`No answer within ${LIST_WAIT_MS / 1000} seconds`), LIST_WAIT_MS);
    await this.#ledger.lookForContract();
    if (!this.#ledger.known) await this.#upstream.start().catch(() => {});
    clearTimeout(slow);
  }

  async #connect(): Promise<Connection> {
    const { forUser, usesOAuth } = await import("../../local/running/visit.ts");
    const { reach } = await import("./reach.ts");
    this.#forUser = (finding) => forUser(this.#server, finding);
    if (this.#server.transport !== "stdio" && usesOAuth(this.#server)) {
      const { SignIn } = await import("../../local/running/sign-in.ts");
      this.#signIn ??= new SignIn(this.#server, () => void this.#upstream.start().catch(() => {}));
    }
    return reach(this.#server, this.#signIn);
  }

  #explain(finding: Finding): Finding {
    const signIn = this.#signIn?.finding();
    const told = signIn ?? withoutSecrets(this.#server, this.#forUser(finding));
    const name = quoted(this.name);
    return {
      ...told,
      what: this.#label + (told.what.startsWith(name) ? told.what.slice(name.length) : `: ${told.what}`),
    };
  }

  #noteHealth(failure?: string): void {
    this.#hasFailed = failure !== undefined;
    this.#context.changed();
    this.#inBackground(recordHealth(this.#server, failure));
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((cause) => logFailure(this.#context.log, "record_failed", cause, { server: this.name }));
  }
}
