import { colourConfig } from "./colour-config.ts";
import { part } from "./dom.ts";
import { prefersWindows, recall, remember } from "./memory.ts";

/** Makes tabs of the clients' panels, and remembers the client and the system between pages. */
class ClientTabs extends HTMLElement {
  #panels: HTMLElement[] = [];
  #tabs: HTMLElement[] = [];

  connectedCallback(): void {
    this.#panels = [...this.querySelectorAll<HTMLElement>("[data-client]")];
    this.#tabs = this.#panels.map((panel) => this.#tabFor(panel));
    const list = Object.assign(document.createElement("div"), { role: "tablist", ariaLabel: "Client" });
    list.append(...this.#tabs);
    list.addEventListener("keydown", (event) => this.#move(event));

    const windows = document.createElement("label");
    // Or after Back the browser would put the old tick back, with no event, beside the other system's snippet.
    windows.innerHTML = '<input type="checkbox" autocomplete="off">Windows';
    const box = part<HTMLInputElement>(windows, "input");
    box.checked = this.dataset.system ? this.dataset.system === "windows" : prefersWindows();
    box.addEventListener("change", () => {
      remember("os", box.checked ? "windows" : "unix");
      this.#showSystem(box.checked);
    });

    const bar = Object.assign(document.createElement("div"), { className: "tabs" });
    bar.append(list, windows);
    this.prepend(bar);
    colourConfig(this.querySelectorAll("pre"));
    // The code that writes snippets is loaded once a field is used, which keeps it out of the first view.
    for (const event of ["focusin", "input"]) {
      this.querySelector("snippet-settings")?.addEventListener(event, () => import("./snippet-settings.ts"));
    }
    const linked = this.#panels.find(({ id }) => `#${id}` === location.hash)?.dataset.client;
    const wanted = linked ?? this.dataset.chosen ?? recall("client");
    this.#showSystem(box.checked);
    this.#show(
      Math.max(
        0,
        this.#panels.findIndex(({ dataset }) => dataset.client === wanted),
      ),
    );
  }

  #tabFor(panel: HTMLElement): HTMLElement {
    const { textContent } = part(panel, "h3");
    const id = `${panel.id}-tab`;
    const tab = Object.assign(document.createElement("button"), { type: "button", role: "tab", id, textContent });
    tab.setAttribute("aria-controls", panel.id);
    tab.addEventListener("click", () => this.#choose(this.#tabs.indexOf(tab)));
    panel.role = "tabpanel";
    panel.setAttribute("aria-labelledby", id);
    return tab;
  }

  #move(event: KeyboardEvent): void {
    const at = this.#tabs.indexOf(event.target as HTMLElement);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    this.#choose((to + this.#tabs.length) % this.#tabs.length);
  }

  #choose(chosen: number): void {
    this.#show(chosen);
    this.#tabs[chosen]?.focus();
    remember("client", this.dataset.chosen ?? "");
    this.dispatchEvent(new Event("change", { bubbles: true }));
  }

  #show(chosen: number): void {
    for (const [index, tab] of this.#tabs.entries()) {
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
    }
    for (const [index, panel] of this.#panels.entries()) panel.hidden = index !== chosen;
    this.dataset.chosen = this.#panels[chosen]?.dataset.client;
  }

  #showSystem(isWindows: boolean): void {
    this.dataset.system = isWindows ? "windows" : "unix";
  }
}

customElements.define("client-tabs", ClientTabs);
