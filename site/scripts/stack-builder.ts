import type { ServerDetails } from "../../src/catalog/site/details.ts";
import { layout } from "../../src/formats/layout.ts";
import { hasRules, type ToolRules } from "../../src/selection/rules.ts";
import { type Member, memberRow, sharedStackNote, stackReport } from "../markup/stack.ts";
import "./client-tabs.ts";
import { part } from "./dom.ts";
import { fetchJson } from "./fetch-json.ts";
import { recall, remember } from "./memory.ts";
import "./server-picker.ts";
import { isRuleParameter, ruleParameters, rulesIn, rulesKeeping, type StackRules } from "./stack-rules.ts";

const NAME = /^[a-z0-9]+(-[a-z0-9]+)*$/;
/** After this long, the page is drawn without the servers that have not arrived. */
const WAIT_FOR_ALL_MS = 300;

const namesIn = (list: string | null | undefined): string[] => list?.split(/[\s,]+/).filter(Boolean) ?? [];
const savedStack = (): string[] => namesIn(recall("stack"));
const savedRules = () => new URLSearchParams(recall("stack-rules") ?? "");

/** What the buttons above a server's tools do. */
const PRESETS: Record<string, ToolRules> = { all: {}, none: { allow: [] }, read_only: { read_only: true } };

type HistoryStep = "pushState" | "replaceState";

/**
 * The stack is `?servers=a,b`. `?add=c` adds to the stack that this browser has saved.
 * A stack that came from a link replaces the saved one only when the visitor says so.
 */
class StackBuilder extends HTMLElement {
  readonly #requests = new Map<string, Promise<void>>();
  readonly #members = new Map<string, Member>();
  #names: string[] = [];
  #rules: StackRules = new Map();
  #isSaved = false;

  connectedCallback(): void {
    this.#readAddress();
    addEventListener("popstate", () => this.#readAddress());
    // On the way down, since the picker takes its buttons away once one is pressed.
    this.addEventListener("click", (event) => this.#click(event), { capture: true });
    this.addEventListener("change", ({ target }) => {
      this.#pickTools(target as HTMLElement, "input");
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
    this.#rules = rulesIn(names === saved ? savedRules() : address, names);
    this.#choose([...names, ...namesIn(address.get("add"))], "replaceState");
  }

  async #click({ target, detail: clickCount }: MouseEvent): Promise<void> {
    // By the second click of a double click, another server's button is under the pointer.
    if (clickCount > 1) return;
    this.#pickTools(target as HTMLElement, "button");
    const { add, remove, raise, use } = (target as HTMLElement).dataset;
    const names = this.#names;
    if (use) this.#isSaved = true;
    if (use === "saved") this.#rules = rulesIn(savedRules(), savedStack());
    if (use) await this.#choose(use === "saved" ? savedStack() : names);
    if (add) await this.#choose([...names, add]);
    if (remove) await this.#choose(names.filter((name) => name !== remove));
    if (raise) await this.#choose(names.toSpliced(names.indexOf(raise) - 1, 0, raise));
    if (!remove && !raise && !use) return;
    // The button that was pressed is gone with the old list.
    const same = [...this.querySelectorAll<HTMLElement>("[data-raise]")].find((it) => it.dataset.raise === raise);
    (same ?? part(this, "#chosen")).focus();
  }

  /** Acts on a tool's checkbox or on a button above them, if that is what `control` is. */
  #pickTools(control: HTMLElement, kind: "input" | "button"): void {
    const list = control.closest<HTMLElement>("[data-server]");
    if (!list || !control.matches(kind)) return;
    const { server = "" } = list.dataset;
    const { value } = control as HTMLInputElement;
    const values = (selector: string) => [...list.querySelectorAll<HTMLInputElement>(selector)].map((box) => box.value);
    const rules = kind === "button" ? PRESETS[value] : rulesKeeping(values(":checked"), values("input"));
    if (hasRules(rules)) this.#rules.set(server, rules);
    else this.#rules.delete(server);
    this.#save("replaceState");
    this.#draw();
    const controls = this.querySelectorAll<HTMLInputElement>(`[data-server="${server}"] ${kind}`);
    [...controls].find((same) => same.value === value)?.focus({ preventScroll: true });
  }

  #save(step: HistoryStep): void {
    if (this.#isSaved) {
      remember("stack", this.#names.join(","));
      remember("stack-rules", String(new URLSearchParams(ruleParameters(this.#rules))));
    }
    this.#writeAddress({ servers: this.#names.join(","), add: "" }, step);
  }

  #writeAddress(changes: Record<string, string>, step: HistoryStep): void {
    const all = Object.entries({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
    const others = all.filter(([key, value]) => value && !isRuleParameter(key));
    const query = String(new URLSearchParams([...others, ...ruleParameters(this.#rules)])).replaceAll("%2C", ",");
    history[step]({ isSaved: this.#isSaved }, "", location.pathname + (query && `?${query}`));
  }

  async #choose(wanted: string[], step: HistoryStep = "pushState"): Promise<void> {
    const names = [...new Set(wanted)];
    this.#names = names;
    this.#rules = new Map([...this.#rules].filter(([name]) => names.includes(name)));
    this.#save(step);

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
    // The list of tools that is open stays so, at the same place.
    const open = this.querySelector<HTMLElement>("[data-server][open]");
    const top = open ? part(open, "ul").scrollTop : 0;
    part(this, ".report").innerHTML = String(stackReport(members, this.#rules, tabs));
    const same = this.querySelector<HTMLDetailsElement>(`[data-server="${open?.dataset.server ?? ""}"]`);
    if (!same) return;
    same.open = true;
    part(same, "ul").scrollTop = top;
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
