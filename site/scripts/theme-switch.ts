import { part } from "./dom.ts";
import { remember } from "./memory.ts";

class ThemeSwitch extends HTMLElement {
  connectedCallback(): void {
    const button = part(this, "button");
    const { dataset } = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)");
    const isDark = () => (dataset.theme ? dataset.theme === "dark" : system.matches);
    const show = () => button.setAttribute("aria-pressed", String(isDark()));
    button.addEventListener("click", () => {
      dataset.theme = isDark() ? "light" : "dark";
      remember("theme", dataset.theme);
      show();
    });
    system.addEventListener("change", show);
    show();
  }
}

customElements.define("theme-switch", ThemeSwitch);
