import { part } from "./dom.ts";

/** Copies the code of the block that it stands in. It makes its own button, since without scripts it is of no use. */
class CopyButton extends HTMLElement {
  connectedCallback(): void {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
    button.setAttribute("aria-live", "polite");
    this.replaceChildren(button);
    button.addEventListener("click", async () => {
      const code = part(this.closest(".code") ?? this, "pre");
      try {
        await navigator.clipboard.writeText(code.textContent ?? "");
        button.textContent = "Copied";
      } catch {
        // A page that is served without TLS has no clipboard.
        getSelection()?.selectAllChildren(code);
        button.textContent = "Selected";
      }
      setTimeout(() => button.replaceChildren("Copy"), 1600);
    });
  }
}

customElements.define("copy-button", CopyButton);
