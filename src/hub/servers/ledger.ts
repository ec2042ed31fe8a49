import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Tool } from "../../formats/types.ts";
import { recordListing } from "../../local/servers/record.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import { logFailure } from "../log.ts";
import type { SourceContext } from "../source.ts";
import type { Withholding } from "./withholding.ts";

const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** What a server is known to offer. One from a registry is held to it, and for any other it follows what is seen. */
export class Ledger {
  known?: KnownListing;
  withheld?: Withholding;
  readonly #server: InstalledServer;
  readonly #context: SourceContext;
  #live?: KnownListing;
  /** The known list, with any accepted later tools that the server has now. */
  #expected?: KnownListing;

  constructor(server: InstalledServer, known: KnownListing | undefined, context: SourceContext) {
    this.#server = server;
    this.known = known;
    this.#context = context;
  }

  get offered(): KnownListing | undefined {
    return this.known && this.#expected ? { ...this.known, tools: this.#expected.tools } : this.known;
  }

  /** Hive installs a server with no list, but its contract may lie beside the index. */
  async lookForContract(): Promise<void> {
    const server = this.#server;
    if (server.kind !== "registry") return;
    const { contractOf } = await import("../../local/index/release.ts");
    const { storedIndex } = await import("../../local/index/cache.ts");
    try {
      const index = storedIndex(server.index);
      const contract = index && (await contractOf(index, server.release));
      if (contract && !this.known) this.#record(contract);
    } catch {
      // The entry's digest still holds the server to its contract.
    }
  }

  async see(live: Partial<KnownListing>, isAtStart = false): Promise<void> {
    const held = this.#server.kind === "registry";
    const seen = held && live.tools ? await this.#withStandIns({ ...live, tools: live.tools }) : live;
    const { tools, instructions, ...others } = seen;
    if (tools && held) await this.#compare({ tools, instructions }, isAtStart);
    const listing =
      tools && !(held && this.known) ? { ...this.known, ...seen, tools } : this.known && { ...this.known, ...others };
    if (listing && (this.known || !this.withheld) && !sameJson(listing, this.known)) this.#record(listing);
  }

  /** Takes the list that is on disk now. False when the running server does not have that list, and so is older. */
  async accept(listing: KnownListing): Promise<boolean> {
    const isSame = sameJson([listing.tools, listing.instructions], [this.known?.tools, this.known?.instructions]);
    const live = this.#live;
    this.known = listing;
    if (!live || (isSame && !this.withheld)) return true;
    const { expected, withheld } = await (await import("./withholding.ts")).compareTools(this.#server, listing, live);
    if (this.#live !== live) return true;
    const isOlder = !isSame && withheld !== undefined;
    this.#expected = isOlder ? undefined : expected;
    this.withheld = isOlder ? undefined : withheld;
    this.#context.changed();
    return !isOlder;
  }

  /** Throws for a withheld tool. A model reads the finding, so it repeats none of the changed wording. */
  admit(name: string, label: string): Tool | undefined {
    const find = (listing?: KnownListing) => listing?.tools.find((tool) => tool.name === name);
    if (!this.withheld?.tools.has(name)) return find(this.#expected ?? this.known);
    const fate = !find(this.#live) ? "is gone" : this.known && !find(this.known) ? "is new" : "has changed";
    throw new FindingError(
      error("HUB_TOOL_WITHHELD", {
        what: `${label}: the tool ${quoted(name)} ${fate}, so it was not called`,
        why: "A server from a registry is held to the tools that were recorded.",
        fix: `Ask the user to review the change and accept it: ${this.withheld.finding.fix}`,
      }),
    );
  }

  async #withStandIns(live: KnownListing): Promise<KnownListing> {
    return (await import("../../local/running/stand-ins.ts")).withStandIns(this.#server, this.known, live);
  }

  async #compare(live: KnownListing, isAtStart: boolean): Promise<void> {
    const { compareTools } = await import("./withholding.ts");
    const { noteLaterTools } = await import("../../local/running/later-tools.ts");
    const before = this.withheld;
    const { expected, withheld } = await compareTools(this.#server, this.known, live);
    this.#live = live;
    this.#expected = expected;
    this.withheld = withheld;
    this.#context.changed();
    if (!withheld || sameJson(before?.finding, withheld.finding)) return;
    this.#context.log("tools_withheld", { server: this.#server.name, tools: [...withheld.tools], ...withheld.finding });
    if (!isAtStart)
      noteLaterTools(
        this.#server,
        live.tools.filter(({ name }) => withheld.tools.has(name)),
      );
  }

  #record(listing: KnownListing): void {
    this.known = listing;
    this.#context.changed();
    // The user may be accepting the withheld tools just now, which this would undo.
    if (this.withheld) return;
    recordListing(this.#server, listing).catch((cause) => logFailure(this.#context.log, "record_failed", cause));
  }
}
