import { type Finding, withSubject } from "../../findings/finding.ts";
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
import { Call } from "../call.ts";
import { findingsIn, logFailure } from "../log.ts";
import { jsonResult } from "../own-tools.ts";
import type { Peer } from "../peers/peer.ts";
import type { Params, Result } from "../protocol/messages.ts";
import type { ListName, Offer, Source, SourceContext, SourceMethod } from "../source.ts";
import { LIST_WAIT_MS } from "../view.ts";
import { ContractGuard } from "./contract-guard.ts";
import { isGivenFolder } from "./given-folders.ts";
import type { ClientOptions, Lane, LaneHost } from "./lane.ts";
import { Lanes } from "./lanes.ts";
import { offerOf, type Timing } from "./upstream.ts";

/** Long enough for the first list to go out before the SDK loads. */
const RETRY_DELAY_MS = 300;
const REDISCOVER_AFTER_MS = 30_000;
const USE_RECORDED_EVERY_MS = 600_000;

/** Offered in place of a server's tools until the user has signed in, because clients do not show the hub's log. */
const signInTool = (server: string): Tool => ({
  name: `sign_in_${server.replace(/\W/g, "_")}`,
  description: `Gives the address at which the user signs in to ${server}. Its tools appear after that.`,
  inputSchema: { type: "object" },
});

/** A user may run nothing but the hub, so the hub also looks for a withdrawal, and stops Hive's and the clients' launches after one. */
async function checkForWithdrawal(server: InstalledServer): Promise<void> {
  if (server.kind !== "registry") return;
  await (await import("../../local/index/renew.ts")).renewIndex(server.index, [server]);
  if (withLatest([server])[0]?.withdrawn) await (await import("../../local/servers/enforce.ts")).syncLaunches([server]);
}

/** An installed server, offered from its known list and started at its first call. */
export class ServerSource implements Source {
  readonly name: string;
  readonly project?: string;
  readonly #server: InstalledServer;
  readonly #context: SourceContext;
  readonly #label: string;
  readonly #guard: ContractGuard;
  readonly #lanes: Lanes;
  readonly #discoveredFor = new Map<string, Promise<unknown> | undefined>();
  #discovery?: Promise<void>;
  #hasFailed: boolean;
  #signIn?: SignIn;
  #explainToUser = (finding: Finding): Finding => finding;
  #useRecordedAt = 0;
  #triedAt = 0;
  #isGivenFolder?: boolean;

  constructor(server: InstalledServer, known: KnownListing | undefined, context: SourceContext, timing: Timing) {
    this.name = server.name;
    this.project = server.project;
    this.#server = server;
    this.#context = context;
    this.#label = `${quoted(server.name)} (${server.transport})`;
    this.#hasFailed = server.health.state === "failing";
    this.#guard = new ContractGuard(server, known, context);
    const host: LaneHost = {
      name: this.name,
      hasProcess: server.manifest[server.transport]?.command !== undefined,
      hidesRoots: () => (this.#isGivenFolder ??= isGivenFolder(server)),
      connect: (client) => this.#connect(client),
      fits: (tools, lane) => this.#guard.fits(lane, tools),
      hooksFor: (lane) => this.#hooksFor(lane),
      onLog: (message) => context.passLog?.(message),
    };
    this.#lanes = new Lanes(host, timing, context);
  }

  get status(): "ready" | "drifted" | "starting" | "failed" | "auth_required" {
    if (this.#guard.withheld) return "drifted";
    if (this.#signIn?.url) return "auth_required";
    if (this.#guard.known) return "ready";
    return this.#hasFailed ? "failed" : "starting";
  }

  /** The tools that count towards an agent's `max_tools`. */
  get tools(): readonly { name: string }[] {
    return this.#guard.known?.tools ?? this.#server.manifest.tools ?? [];
  }

  /** Takes the list that another command has recorded. While the user's own server runs, its live list is newer. */
  update(known: KnownListing | undefined): void {
    if (!known || (this.#lanes.isRunning && this.#server.kind !== "registry")) return;
    this.#inBackground(this.#guard.onRecordChanged(known).then((isCurrent) => isCurrent || this.stopWhenIdle()));
  }

  offer(): Offer {
    const { offered, withheld } = this.#guard;
    if (offered || withheld)
      return {
        ...offerOf(offered && this.#asListedHere(offered)),
        ...(this.#guard.variesByClient && { toolsFor: (peer) => this.#toolsFor(peer) }),
        withheld: withheld?.names,
      };
    // A call to a tool that its manifest names waits for the start, or learns why that fails.
    const declared = new Set(this.tools.map(({ name }) => name));
    return { tools: this.#signIn?.url ? [signInTool(this.name)] : [], withheld: { tools: declared }, isUnknown: true };
  }

  /** Finds out in the background what it offers, if that is not known. */
  discoverTools(): void {
    if (!this.#guard.known) this.#discovery ??= this.#discover();
  }

  prepare(list: ListName, peer?: Peer): Promise<unknown> | undefined {
    // It may only have been down for a while.
    if (this.status === "failed" && Date.now() - this.#triedAt > REDISCOVER_AFTER_MS)
      this.#discovery = this.#discover();
    const isNewlyListed = this.#discovery && this.#server.kind !== "registry" && this.status !== "failed";
    if (isNewlyListed && list === "tools" && peer?.features.length) return this.#discoverFor(peer);
    return this.status === "starting" ? this.#discovery : this.#lanes.refresh(list);
  }

  request(method: SourceMethod, params: Params, call: Call): Promise<Result> {
    if (!this.#guard.known && params.name === signInTool(this.name).name) {
      return this.#lanes.start().then(() => jsonResult({ signed_in: true }));
    }
    if (Date.now() - this.#useRecordedAt > USE_RECORDED_EVERY_MS) {
      this.#useRecordedAt = Date.now();
      this.#inBackground(recordUse(this.#server));
      this.#inBackground(checkForWithdrawal(this.#server));
    }
    if (this.#guard.known) return this.#lanes.request(method, params, call);
    return this.#guard.lookForContract().then(() => this.#lanes.request(method, params, call));
  }

  retain: Lanes["retain"] = (peer) => this.#lanes.retain(peer);
  subscribe: Lanes["subscribe"] = (uri, updated, peer) => this.#lanes.subscribe(uri, updated, peer);
  stopWhenIdle = (): void => this.#lanes.stopWhenIdle();

  close(how?: "now"): Promise<void> {
    this.#signIn?.abandon();
    return this.#lanes.close(how);
  }

  async #discover(): Promise<void> {
    this.#triedAt = Date.now();
    await new Promise((resolve) => setTimeout(resolve, this.#hasFailed ? RETRY_DELAY_MS : 0));
    // The hub may be gone before the start has failed, and the next one must not wait for it again.
    const slow = setTimeout(() => this.#recordHealth(`No answer within ${LIST_WAIT_MS / 1000} seconds`), LIST_WAIT_MS);
    await this.#guard.lookForContract();
    if (!this.#guard.known) await this.#lanes.start().catch(() => {});
    clearTimeout(slow);
  }

  /** Nobody has recorded what the server offers to a capable client, so the first one of each kind finds out. */
  #discoverFor(peer: Peer): Promise<unknown> | undefined {
    const kind = peer.features.join();
    const start = () => this.#guard.known && this.#lanes.start(Object.assign(new Call(), { peer }));
    if (!this.#discoveredFor.has(kind))
      this.#discoveredFor.set(
        kind,
        this.#discovery?.then(start).catch(() => {}),
      );
    return this.#discoveredFor.get(kind);
  }

  #asListedHere(listing: KnownListing): KnownListing {
    const { kind, project } = this.#server;
    return kind === "registry" ? asListedHere(listing, this.#guard.known?.literal_texts, project) : listing;
  }

  #toolsFor(peer: Peer): Tool[] {
    return this.#asListedHere({ tools: this.#guard.toolsFor(this.#lanes.laneOf(peer), this.#lanes.featuresFor(peer)) })
      .tools;
  }

  #hooksFor(lane: Lane): ReturnType<LaneHost["hooksFor"]> {
    const { log } = this.#context;
    return {
      enforcesContract: this.#server.kind === "registry",
      hasKnownList: () => this.#guard.known !== undefined,
      onListed: (seen, isAtStart) => this.#guard.onListed(lane, seen, isAtStart),
      checkRequest: (method, params) => this.#guard.checkRequest(lane, method, params, this.#label),
      explain: (finding) => this.#explain(finding),
      onRelistFailed: (cause) => logFailure(log, "relist_failed", cause, { server: this.name }),
      // An older record may lack the tools that a capable client gets. They are withheld, but the server is sound.
      onStarted: () => this.#recordHealth(lane.features.length > 0 ? undefined : this.#guard.withheldOn(lane)?.what),
      onStartFailed: (cause) => {
        logFailure(log, "start_failed", cause, { server: this.name });
        this.#recordHealth(findingsIn(cause)[0]?.what);
      },
    };
  }

  async #connect(client: ClientOptions): Promise<Connection> {
    const { explainToUser, usesOAuth } = await import("../../local/running/failure.ts");
    const { connectInstalled } = await import("./connect.ts");
    this.#explainToUser = (finding) => explainToUser(this.#server, finding);
    if (this.#server.transport !== "stdio" && usesOAuth(this.#server)) {
      const { SignIn } = await import("../../local/running/sign-in.ts");
      this.#signIn ??= new SignIn(this.#server, () => void this.#lanes.start().catch(() => {}));
    }
    return connectInstalled(this.#server, this.#signIn, client);
  }

  #explain(finding: Finding): Finding {
    const signIn = this.#signIn?.finding();
    return withSubject(signIn ?? withoutSecrets(this.#server, this.#explainToUser(finding)), this.#label);
  }

  #recordHealth(failure?: string): void {
    this.#hasFailed = failure !== undefined;
    this.#context.changed();
    this.#inBackground(recordHealth(this.#server, failure));
  }

  #inBackground(work: Promise<unknown>): void {
    work.catch((cause) => logFailure(this.#context.log, "record_failed", cause, { server: this.name }));
  }
}
