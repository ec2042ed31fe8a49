import { canonicalJson } from "../../contract/canonical.ts";
import { ALL_LISTS, type AnyList, EXTRA_LISTS } from "../../contract/extras.ts";
import { everyTool, type Feature, toolsWith, variantsAfter } from "../../contract/variants.ts";
import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isObject } from "../../formats/json-value.ts";
import type { Tool } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import type { Drift, LiveListing } from "../../local/running/drift.ts";
import { recordListing } from "../../local/servers/record.ts";
import type { InstalledServer, RegistryServer } from "../../local/servers/servers.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import { logFailure } from "../log.ts";
import { modernTool } from "../protocol/eras.ts";
import type { Params } from "../protocol/messages.ts";
import type { SourceContext } from "../source.ts";
import type { Lane } from "./lane.ts";

const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const NOUNS = { tools: "tool", prompts: "prompt", resources: "resource", resource_templates: "resource template" };

/** What differs from the record, and the finding that tells the user. */
interface Withheld {
  names: Drift["names"];
  finding: Finding;
}

/** What one connection has listed. */
interface Sighting {
  /** The lists that the server has given so far. */
  seen: Partial<KnownListing>;
  /** The known listing for this connection's client, with any accepted later changes that the server has now. */
  expected?: KnownListing;
  withheld?: Withheld;
}

type Viewpoint = Pick<Lane, "features" | "isModern" | "upstream">;

/** The modern revision has no `execution`, so a tool that lacks only that is the recorded one. */
function inRecordedForm(tools: Tool[], recorded: Tool[]): Tool[] {
  const byModernForm = new Map(recorded.map((tool) => [canonicalJson(modernTool(tool)), tool]));
  return tools.map((tool) => byModernForm.get(canonicalJson(modernTool(tool))) ?? tool);
}

/**
 * Knows what a server offers. For a server from a registry, it compares what each connection lists with the record, and
 * withholds whatever differs. For the user's own server, the record simply follows what the server lists.
 */
export class ContractGuard {
  /** The listing on record. */
  known?: KnownListing;
  readonly #server: InstalledServer;
  readonly #context: SourceContext;
  /** The connection that was listed last comes last. */
  readonly #sightings = new Map<Viewpoint, Sighting>();
  #withheld?: Withheld;
  #lastComparison = Promise.resolve();

  constructor(server: InstalledServer, known: KnownListing | undefined, context: SourceContext) {
    this.#server = server;
    this.known = known;
    this.#context = context;
  }

  /** What differs on one connection is listed to no client. */
  get withheld(): Withheld | undefined {
    return this.#withheld;
  }

  get variesByClient(): boolean {
    return this.known !== undefined && (Boolean(this.known.variants?.length) || this.#sightings.size > 1);
  }

  /** What clients are offered, before the withheld names are taken out. Resources come and go, so theirs is the live list. */
  get offered(): KnownListing | undefined {
    const { known } = this;
    const sightings = [...this.#sightings.values()];
    const { expected, seen = {} } = sightings.at(-1) ?? {};
    const listing = expected ? { ...expected, ...("resources" in seen && { resources: seen.resources }) } : known;
    if (!listing || !known || !this.variesByClient) return listing;
    const variants = [...(known.variants ?? []), ...sightings.map((each) => each.expected ?? each.seen)];
    return { ...listing, tools: everyTool({ tools: known.tools, variants }) };
  }

  /** The tools of a client with these features, which may have a connection already. */
  toolsFor(lane: Viewpoint | undefined, features: Feature[]): Tool[] {
    const sighting = lane?.features.join() === features.join() ? this.#sightings.get(lane) : undefined;
    const live = this.#server.kind === "registry" ? sighting?.expected : sighting?.seen;
    return live?.tools ?? this.#knownFor(features)?.tools ?? [];
  }

  withheldOn(lane: Viewpoint): Finding | undefined {
    return this.#sightings.get(lane)?.withheld?.finding;
  }

  /** Hive installs a server without its listing, but the contract may be beside the index. */
  async lookForContract(): Promise<void> {
    const server = this.#server;
    if (server.kind !== "registry") return;
    const { recordedContract } = await import("../../local/running/recorded-contract.ts");
    // If it cannot be read, the server is still checked against the digest in its entry.
    const contract = await recordedContract(server).catch(() => undefined);
    if (contract && !this.known) this.#record(contract.listing);
  }

  /** Whether a connection lists the tools that a plain one has, as they were recorded. */
  async fits(lane: Viewpoint, listed: Tool[]): Promise<boolean> {
    const server = this.#server;
    const known = this.#knownFor(lane.features);
    if (server.kind !== "registry" && !lane.isModern) return true;
    // With only the entry's digest to go by, only a plain connection can be checked.
    if (!known) return server.kind !== "registry" || !server.release.tools_digest;
    const { tools } = await this.#comparable(lane, { tools: listed });
    const live = new Set(tools?.map(canonicalJson));
    const offeredToAll = new Set(this.known?.tools.map(({ name }) => name));
    return known.tools.every((tool) => !offeredToAll.has(tool.name) || live.has(canonicalJson(tool)));
  }

  /** Takes lists that the server has just given. */
  onListed(lane: Viewpoint, lists: Partial<KnownListing>, isAtStart = false): Promise<void> {
    const server = this.#server;
    // Tools and prompts can be listed at the same time, and each comparison must build on the one before.
    const comparison = this.#lastComparison.then(async () => {
      const fresh = await this.#comparable(lane, lists);
      return server.kind === "registry" ? this.#compare(server, lane, fresh, isAtStart) : this.#follow(lane, fresh);
    });
    this.#lastComparison = comparison.catch(() => {});
    return comparison;
  }

  /** Takes the listing that is on disk now. Gives false if the running server does not have it, and so must be restarted. */
  async onRecordChanged(listing: KnownListing): Promise<boolean> {
    const keys = [...ALL_LISTS, "instructions", "variants"] as const;
    const isSame = keys.every((key) => sameJson(listing[key], this.known?.[key]));
    this.known = listing;
    if (isSame && !this.withheld) return true;
    let isCurrent = true;
    for (const [lane, sighting] of [...this.#sightings]) {
      if (!sighting.seen.tools) continue;
      const { expected, withheld } = await this.#withheldOf(lane, sighting.seen);
      if (this.#sightings.get(lane) !== sighting) continue;
      const isOutdated = !isSame && (withheld !== undefined || this.#server.kind !== "registry");
      this.#see(lane, isOutdated ? undefined : { seen: sighting.seen, expected, withheld });
      isCurrent &&= !isOutdated;
    }
    return isCurrent;
  }

  /** Throws if the request names something that is withheld. For a tool call, it gives the tool. */
  checkRequest(lane: Viewpoint, method: string, params: Params, label: string): Tool | undefined {
    const sighting = this.#sightings.get(lane);
    if (sighting?.withheld) this.#refuseWithheld(lane, method, params, label);
    if (method !== "tools/call") return undefined;
    return (sighting?.expected ?? sighting?.seen ?? this.known)?.tools?.find(({ name }) => name === params.name);
  }

  #knownFor(features: Feature[]): KnownListing | undefined {
    const { known } = this;
    return known?.variants ? { ...known, tools: toolsWith(known, features), variants: undefined } : known;
  }

  #see(lane: Viewpoint, sighting: Sighting | undefined): void {
    // A stopped connection lists again before its next call.
    for (const other of this.#sightings.keys())
      if (other === lane || !other.upstream.isRunning) this.#sightings.delete(other);
    if (sighting) this.#sightings.set(lane, sighting);
    const all = [...this.#sightings.values()].flatMap(({ withheld }) => withheld ?? []);
    const names = ALL_LISTS.map((list) => [list, new Set(all.flatMap((each) => [...each.names[list]]))]);
    this.#withheld = all[0] && { names: Object.fromEntries(names), finding: all[0].finding };
    this.#context.changed();
  }

  /** A model reads this finding. So it has none of the changed text, and no command that would accept the change. */
  #refuseWithheld(lane: Viewpoint, method: string, params: Params, label: string): void {
    const { seen, withheld } = this.#sightings.get(lane) as Sighting;
    const { name, uri } = method === "completion/complete" && isObject(params.ref) ? params.ref : params;
    const isResource = method === "resources/read" || (method === "completion/complete" && uri !== undefined);
    const lists: AnyList[] = isResource
      ? ["resources", "resource_templates"]
      : [method === "tools/call" ? "tools" : "prompts"];
    for (const list of lists) {
      const find = (listing?: Partial<KnownListing>) =>
        listing?.[list]?.find((item) => (isResource ? uri === (item.uri ?? item.uriTemplate) : item.name === name));
      const [live, recorded] = [find(seen), find(this.#knownFor(lane.features))];
      const item = live ?? recorded;
      if (!item || !withheld?.names[list].has(item.name)) continue;
      const change = !live ? "is gone" : this.known && !recorded ? "is new" : "has changed";
      const outcome = list === "tools" ? "called" : "read";
      throw new FindingError(
        error("HUB_TOOL_WITHHELD", {
          what: `${label}: the ${NOUNS[list]} ${quoted(isResource ? uri : name)} ${change}, so it was not ${outcome}`,
          why: "A server from a registry may only offer what was recorded.",
          fix: `Tell the user. Only they can approve the change, which this shows: ${commandLine("health", this.#server.name)}`,
        }),
      );
    }
  }

  /** Lists in the form that is compared and stored. */
  async #comparable(lane: Viewpoint, lists: Partial<KnownListing>): Promise<Partial<KnownListing>> {
    const server = this.#server;
    const known = this.#knownFor(lane.features);
    let fresh = lists;
    if (server.kind === "registry") {
      const { withPlaceholders } = await import("../../local/running/placeholders.ts");
      const restored = await withPlaceholders(server, known, { tools: [], ...lists });
      const keys = known ? Object.keys(lists) : [...Object.keys(lists), "literal_texts"];
      fresh = Object.fromEntries(keys.map((key) => [key, restored[key as keyof KnownListing]]));
    }
    return lane.isModern && known && fresh.tools
      ? { ...fresh, tools: inRecordedForm(fresh.tools, known.tools) }
      : fresh;
  }

  /** A capable client's tools are recorded as a variant, once it is known what other clients get. */
  #follow(lane: Viewpoint, lists: Partial<KnownListing>): void {
    const { known } = this;
    const before = this.#sightings.get(lane)?.seen;
    const seen = { ...before, ...lists };
    if (sameJson(seen, before)) return;
    const hasPlainList =
      known?.variants?.length || [...this.#sightings.keys()].some(({ features }) => features.length === 0);
    this.#see(lane, { seen });
    const listing = { ...known, ...lists };
    if (known && lists.tools && hasPlainList && lane.features.length > 0) {
      const variants = variantsAfter(known, lane.features, lists.tools);
      Object.assign(listing, { tools: known.tools, variants: variants.length > 0 ? variants : undefined });
    }
    if (listing.tools && !sameJson(listing, known)) this.#record({ ...listing, tools: listing.tools });
  }

  async #compare(server: RegistryServer, lane: Viewpoint, fresh: Partial<KnownListing>, isAtStart: boolean) {
    const { saveWithheld } = await import("../../local/running/later-changes.ts");
    if (!this.known && fresh.tools) await this.#recordFirst({ ...fresh, tools: fresh.tools });

    const seen = { ...this.#sightings.get(lane)?.seen, ...fresh };
    const { live, expected, withheld } = await this.#withheldOf(lane, seen);
    const isReported = [...this.#sightings.values()].some((each) =>
      sameJson(each.withheld?.finding, withheld?.finding),
    );
    this.#see(lane, { seen, expected, withheld });
    if (!withheld || isReported) return;
    const names = ALL_LISTS.map((list) => [list, [...withheld.names[list]]]);
    this.#context.log("tools_withheld", { server: server.name, ...Object.fromEntries(names), ...withheld.finding });
    // `accept` starts the server as a plain client, and so sees for itself what such a client gets at the start.
    if (!isAtStart || lane.features.length > 0) saveWithheld(server, live, withheld.names);
  }

  /** With nothing on record, a listing whose tools fit the entry's digest is recorded, but without its hostile items. */
  async #recordFirst(live: KnownListing): Promise<void> {
    const { driftOf } = await import("../../local/running/drift.ts");
    const { isHostile } = await import("../../contract/lint.ts");
    if (await driftOf(this.#server, undefined, { ...live, failed: EXTRA_LISTS })) return;
    const extras = EXTRA_LISTS.map((list) => [list, live[list]?.filter((item) => !isHostile(item))]);
    this.#withheld = undefined;
    this.#record({ ...live, ...Object.fromEntries(extras) });
  }

  async #withheldOf(lane: Viewpoint, seen: Partial<KnownListing>) {
    const known = this.#knownFor(lane.features);
    const { driftFinding, driftOf } = await import("../../local/running/drift.ts");
    const { withAcceptedChanges } = await import("../../local/running/later-changes.ts");
    const { tools = [], instructions } = seen.tools ? seen : (known ?? seen);
    const live: LiveListing = { ...seen, tools, instructions, failed: EXTRA_LISTS.filter((list) => !(list in seen)) };
    const expected = known && withAcceptedChanges(this.#server, known, live);
    const drift = await driftOf(this.#server, expected, live);
    return {
      live,
      expected,
      withheld: drift && { names: drift.names, finding: driftFinding(this.#server.name, drift) },
    };
  }

  #record(listing: KnownListing): void {
    this.known = listing;
    this.#context.changed();
    // The user may be accepting the withheld tools right now, and writing the record would undo that.
    if (this.withheld) return;
    recordListing(this.#server, listing).catch((cause) => logFailure(this.#context.log, "record_failed", cause));
  }
}
