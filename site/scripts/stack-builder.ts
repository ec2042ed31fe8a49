import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { layout } from "../../src/formats/layout.ts";
import { type Member, memberRow, stackReport } from "../markup/stack.ts";
import "./client-tabs.ts";
import { part } from "./dom.ts";
import { fetchJson } from "./fetch-json.ts";
import { recall, remember } from "./memory.ts";
import "./server-picker.ts";

const NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;

const namesIn = (list: string | null | undefined): string[] => list?.split(/[\s,]+/).filter(Boolean) ?? [];

/** The stack is `?servers=a,b`. `?add=c` adds to the last stack that this browser built. */
class StackBuilder extends HTMLElement {
  readonly #fetched = new Map<string, Member>();
  #names: string[] = [];

  connectedCallback(): void {
    const given = new URLSearchParams(location.search);
    const names = namesIn(given.get("servers") ?? recall("stack"));
    this.#choose([...names, ...namesIn(given.get("add"))], "replaceState");
    addEventListener("popstate", () => {
      const names = namesIn(new URLSearchParams(location.search).get("servers"));
      this.#choose(names, "replaceState");
    });
    // On the way down, since the picker takes its buttons away once one is pressed.
    this.addEventListener("click", ({ target }) => this.#press(target as HTMLElement), { capture: true });
    this.addEventListener("change", ({ target }) => {
      const { chosen = "", system = "" } = (target as Element).closest<HTMLElement>("client-tabs")?.dataset ?? {};
      if (chosen) this.#writeAddress({ client: chosen, os: system }, "replaceState");
    });
  }

  async #press({ dataset: { add, remove, raise } }: HTMLElement): Promise<void> {
    const names = this.#names;
    if (add) await this.#choose([...names, add]);
    if (remove) await this.#choose(names.filter((name) => name !== remove));
    if (raise) await this.#choose(names.toSpliced(names.indexOf(raise) - 1, 0, raise));
    if (!remove && !raise) return;
    // The button that was pressed is gone with the old list.
    const same = [...this.querySelectorAll<HTMLElement>("[data-raise]")].find((it) => it.dataset.raise === raise);
    (same ?? part(this, "#chosen")).focus();
  }

  #writeAddress(changes: Record<string, string>, step: "pushState" | "replaceState"): void {
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    const query = String(new URLSearchParams(all.filter(([, value]) => value))).replaceAll("%2C", ",");
    history[step](null, "", location.pathname + (query && `?${query}`));
  }

  async #choose(wanted: string[], step: "pushState" | "replaceState" = "pushState"): Promise<void> {
    const names = [...new Set(wanted)];
    this.#names = names;
    remember("stack", names.join(","));
    this.#writeAddress({ servers: names.join(","), add: "" }, step);
    const members = await Promise.all(names.map((name) => this.#member(name)));
    if (this.#names !== names) return;

    const address = new URLSearchParams(location.search);
    const tabs = { client: address.get("client") ?? undefined, system: address.get("os") ?? undefined };
    const servers = members.flatMap(({ details }) => details ?? []);
    part(this, ".members").innerHTML = members.map(memberRow).join("");
    part(this, ".report").innerHTML = String(stackReport(servers, tabs));
  }

  async #member(name: string): Promise<Member> {
    const known = this.#fetched.get(name);
    if (known) return known;
    try {
      const details = NAME.test(name) ? await fetchJson<ServerDetails>(layout.serverDetails(name)) : undefined;
      const member: Member = details ? { name, details } : { name, fault: "Not in the registry, and left out" };
      this.#fetched.set(name, member);
      return member;
    } catch {
      return { name, fault: "Could not be loaded, and left out. Reload to try again." };
    }
  }
}

customElements.define("stack-builder", StackBuilder);
