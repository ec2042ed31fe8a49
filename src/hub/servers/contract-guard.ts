import { ALL_LISTS, type AnyList, EXTRA_LISTS } from "../../contract/extras.ts";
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
import type { Params } from "../protocol/messages.ts";
import type { SourceContext, SourceMethod } from "../source.ts";

const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const NOUNS = { tools: "tool", prompts: "prompt", resources: "resource", resource_templates: "resource template" };

/**
 * Knows what a server offers. For a server from a registry, it compares what the server lists with the record, and
 * withholds whatever differs. For the user's own server, the record simply follows what the server lists.
 */
export class ContractGuard {
  /** The listing on record. */
  known?: KnownListing;
  /** What differs from the record, and the finding that tells the user. */
  withheld?: { names: Drift["names"]; finding: Finding };
  readonly #server: InstalledServer;
  readonly #context: SourceContext;
  /** The lists that the server has given so far. */
  #seen: Partial<KnownListing> = {};
  /** The known listing, with any accepted later changes that the server has now. */
  #expected?: KnownListing;
  #lastComparison = Promise.resolve();

  constructor(server: InstalledServer, known: KnownListing | undefined, context: SourceContext) {
    this.#server = server;
    this.known = known;
    this.#context = context;
  }

  /** What clients are offered, before the withheld names are taken out. Resources come and go, so theirs is the live list. */
  get offered(): KnownListing | undefined {
    if (!this.#expected) return this.known;
    return "resources" in this.#seen ? { ...this.#expected, resources: this.#seen.resources } : this.#expected;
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

  /** Takes lists that the server has just given. */
  async onListed(lists: Partial<KnownListing>, isAtStart = false): Promise<void> {
    const server = this.#server;
    if (server.kind === "registry") {
      // Tools and prompts can be listed at the same time, and each comparison must build on the one before.
      const comparison = this.#lastComparison.then(() => this.#compare(server, lists, isAtStart));
      this.#lastComparison = comparison.catch(() => {});
      return comparison;
    }
    const listing = { ...this.known, ...lists };
    if (listing.tools && !sameJson(listing, this.known)) this.#record({ ...listing, tools: listing.tools });
  }

  /** Takes the listing that is on disk now. Gives false if the running server does not have it, and so must be restarted. */
  async onRecordChanged(listing: KnownListing): Promise<boolean> {
    const isSame = [...ALL_LISTS, "instructions" as const].every((key) => sameJson(listing[key], this.known?.[key]));
    const seen = this.#seen;
    this.known = listing;
    if (!seen.tools || (isSame && !this.withheld)) return true;
    const { expected, withheld } = await this.#withheldOf(seen);
    if (this.#seen !== seen) return true;
    const isOutdated = !isSame && withheld !== undefined;
    if (isOutdated) this.#seen = {};
    this.#expected = isOutdated ? undefined : expected;
    this.withheld = isOutdated ? undefined : withheld;
    this.#context.changed();
    return !isOutdated;
  }

  /** Throws if the request names something that is withheld. For a tool call, it gives the tool. */
  checkRequest(method: SourceMethod, params: Params, label: string): Tool | undefined {
    if (this.withheld) this.#refuseWithheld(method, params, label);
    if (method !== "tools/call") return undefined;
    return (this.#expected ?? this.known)?.tools.find(({ name }) => name === params.name);
  }

  /** A model reads this finding. So it has none of the changed text, and no command that would accept the change. */
  #refuseWithheld(method: SourceMethod, params: Params, label: string): void {
    const { name, uri } = method === "completion/complete" && isObject(params.ref) ? params.ref : params;
    const isResource = method === "resources/read" || (method === "completion/complete" && uri !== undefined);
    const lists: AnyList[] = isResource
      ? ["resources", "resource_templates"]
      : [method === "tools/call" ? "tools" : "prompts"];
    for (const list of lists) {
      const find = (listing?: Partial<KnownListing>) =>
        listing?.[list]?.find((item) => (isResource ? uri === (item.uri ?? item.uriTemplate) : item.name === name));
      const [live, recorded] = [find(this.#seen), find(this.known)];
      const item = live ?? recorded;
      if (!item || !this.withheld?.names[list].has(item.name)) continue;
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

  async #compare(server: RegistryServer, lists: Partial<KnownListing>, isAtStart: boolean): Promise<void> {
    const { withPlaceholders } = await import("../../local/running/placeholders.ts");
    const { saveWithheld } = await import("../../local/running/later-changes.ts");
    const restored = await withPlaceholders(server, this.known, { tools: [], ...lists });
    const fresh = Object.fromEntries(Object.keys(lists).map((key) => [key, restored[key as keyof KnownListing]]));
    if (!this.known && lists.tools) await this.#recordFirst(restored);

    const seen = { ...this.#seen, ...fresh };
    const { live, expected, withheld } = await this.#withheldOf(seen);
    const before = this.withheld;
    this.#seen = seen;
    this.#expected = expected;
    this.withheld = withheld;
    this.#context.changed();
    if (!withheld || sameJson(before?.finding, withheld.finding)) return;
    const names = ALL_LISTS.map((list) => [list, [...withheld.names[list]]]);
    this.#context.log("tools_withheld", { server: server.name, ...Object.fromEntries(names), ...withheld.finding });
    if (!isAtStart) saveWithheld(server, live, withheld.names);
  }

  /** With nothing on record, a listing whose tools fit the entry's digest is recorded, but without its hostile items. */
  async #recordFirst(live: KnownListing): Promise<void> {
    const { driftOf } = await import("../../local/running/drift.ts");
    const { isHostile } = await import("../../contract/lint.ts");
    if (await driftOf(this.#server, undefined, { ...live, failed: EXTRA_LISTS })) return;
    const extras = EXTRA_LISTS.map((list) => [list, live[list]?.filter((item) => !isHostile(item))]);
    this.withheld = undefined;
    this.#record({ ...live, ...Object.fromEntries(extras) });
  }

  async #withheldOf(seen: Partial<KnownListing>) {
    const { driftFinding, driftOf } = await import("../../local/running/drift.ts");
    const { withAcceptedChanges } = await import("../../local/running/later-changes.ts");
    const { tools = [], instructions } = seen.tools ? seen : (this.known ?? seen);
    const live: LiveListing = { ...seen, tools, instructions, failed: EXTRA_LISTS.filter((list) => !(list in seen)) };
    const expected = this.known && withAcceptedChanges(this.#server, this.known, live);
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
