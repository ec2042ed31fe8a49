import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { layout } from "../../src/formats/layout.ts";
import { type Member, memberRow, sharedStackNote, stackReport } from "../markup/stack.ts";
import "./client-tabs.ts";
import { part } from "./dom.ts";
import { fetchJson } from "./fetch-json.ts";
import { recall, remember } from "./memory.ts";
import "./server-picker.ts";

const NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;
/** After this long, the page is drawn without the servers that have not arrived. */
const WAIT_FOR_ALL_MS = 300;

const namesIn = (list: string | null | undefined): string[] => list?.split(/[\s,]+/).filter(Boolean) ?? [];
const savedStack = (): string[] => namesIn(recall("stack"));

type HistoryStep = "pushState" | "replaceState";

/**
 * The stack is `?servers=a,b`. `?add=c` adds to the stack that this browser has saved.
 * A stack that came from a link replaces the saved one only when the visitor says so.
 */
class StackBuilder extends HTMLElement {
  readonly #requests = new Map<string, Promise<void>>();
  readonly #members = new Map<string, Member>();
  #names: string[] = [];
  #isSaved = false;

  connectedCallback(): void {
    this.#readAddress();
    addEventListener("popstate", () => this.#readAddress());
    // On the way down, since the picker takes its buttons away once one is pressed.
    this.addEventListener("click", (event) => this.#click(event), { capture: true });
    this.addEventListener("change", ({ target }) => {
      const { chosen = "", system = "" } = (target as Element).closest<HTMLElement>("client-tabs")?.dataset ?? {};
      if (chosen) this.#writeAddress({ client: chosen, os: system }, "replaceState");
    });
  }

  #readAddress(): void {
    const address = new URLSearchParams(location.search);
    const saved = savedStack();
    // A step of this tab's own history that names no server is an emptied stack.
    const names = address.has("servers") || history.state ? namesIn(address.get("servers")) : saved;
    this.#isSaved = history.state?.isSaved || saved.length === 0 || names.join() === saved.join();
    this.#choose([...names, ...namesIn(address.get("add"))], "replaceState");
  }

  async #click({ target, detail: clickCount }: MouseEvent): Promise<void> {
    // By the second click of a double click, another server's button is under the pointer.
    if (clickCount > 1) return;
    const { add, remove, raise, use } = (target as HTMLElement).dataset;
    const names = this.#names;
    if (use) this.#isSaved = true;
    if (use) await this.#choose(use === "saved" ? savedStack() : names);
    if (add) await this.#choose([...names, add]);
    if (remove) await this.#choose(names.filter((name) => name !== remove));
    if (raise) await this.#choose(names.toSpliced(names.indexOf(raise) - 1, 0, raise));
    if (!remove && !raise && !use) return;
    // The button that was pressed is gone with the old list.
    const same = [...this.querySelectorAll<HTMLElement>("[data-raise]")].find((it) => it.dataset.raise === raise);
    (same ?? part(this, "#chosen")).focus();
  }

  #writeAddress(changes: Record<string, string>, step: HistoryStep): void {
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    const query = String(new URLSearchParams(all.filter(([, value]) => value))).replaceAll("%2C", ",");
    history[step]({ isSaved: this.#isSaved }, "", location.pathname + (query && `?${query}`));
  }

  async #choose(wanted: string[], step: HistoryStep = "pushState"): Promise<void> {
    const names = [...new Set(wanted)];
    this.#names = names;
    if (this.#isSaved) remember("stack", names.join(","));
    this.#writeAddress({ servers: names.join(","), add: "" }, step);

    const drawIfCurrent = () => this.#names === names && this.#draw();
    const requests = new Map(names.map((name) => [name, this.#load(name)]));
    await Promise.race([Promise.all(requests.values()), new Promise((done) => setTimeout(done, WAIT_FOR_ALL_MS))]);
    drawIfCurrent();
    for (const [name, request] of requests) if (!this.#members.has(name)) request.then(drawIfCurrent);
  }

  #draw(): void {
    const members = this.#names.map(
      (name): Member => this.#members.get(name) ?? { name, fault: "Still loading, and left out until it has" },
    );
    const address = new URLSearchParams(location.search);
    const tabs = { client: address.get("client") ?? undefined, system: address.get("os") ?? undefined };
    part(this, ".shared").innerHTML = this.#isSaved ? "" : String(sharedStackNote(savedStack()));
    part(this, ".members").innerHTML = members.map(memberRow).join("");
    part(this, ".report").innerHTML = String(stackReport(members, tabs));
  }

  #load(name: string): Promise<void> {
    const request =
      this.#requests.get(name) ?? fetchMember(name).then((member) => void this.#members.set(name, member));
    this.#requests.set(name, request);
    return request;
  }
}

async function fetchMember(name: string): Promise<Member> {
  try {
    const details = NAME.test(name) ? await fetchJson<ServerDetails>(layout.serverDetails(name)) : undefined;
    return details ? { name, details } : { name, fault: "Not in the registry, and left out" };
  } catch {
    return { name, fault: "Could not be loaded, and left out. Reload to try again." };
  }
}

customElements.define("stack-builder", StackBuilder);
