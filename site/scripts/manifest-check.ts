import type { Outline } from "../../src/catalog/site/outline.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { hasErrors } from "../../src/findings/finding.ts";
import { toJsonText } from "../../src/formats/json-value.ts";
import { findingItem } from "../markup/findings.ts";
import { EXAMPLE_MANIFEST, nextStep, verdict, verdictOn } from "../markup/submission.ts";
import { part } from "./dom.ts";
import { fetchJson } from "./fetch-json.ts";

const PAUSE = 150;

/** The validator and what it must know of the registry. They are fetched after the first view. */
async function loadChecker() {
  const [{ checkManifestText }, outline, names] = await Promise.all([
    import("../../src/manifest/check.ts"),
    fetchJson<Outline>(sitePaths.outline),
    fetchJson<string[]>(sitePaths.names),
  ]);
  if (!outline || !names) throw new Error("The registry's data is missing");
  const { taxonomy, settings } = outline;
  const context = { taxonomy, names: new Set(names), privateHosts: settings.private_hosts };
  const check = (text: string) => checkManifestText(text, "manifest.json", { ...context, now: new Date() });
  return { check, settings, names: context.names };
}

class ManifestCheck extends HTMLElement {
  readonly #field = part<HTMLTextAreaElement>(this, "textarea");
  #checker?: ReturnType<typeof loadChecker>;
  #timer?: number;

  connectedCallback(): void {
    this.#field.addEventListener("input", () => {
      // A link must never carry an earlier text than the one on screen.
      part(this, ".next").inert = true;
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#check(), PAUSE);
    });
    this.addEventListener("click", ({ target }) => this.#press(target as HTMLElement));
    this.#check();
  }

  #press({ dataset }: HTMLElement): void {
    if ("copies" in dataset) navigator.clipboard?.writeText(this.#field.value);
    if (dataset.line) this.#goTo(Number(dataset.line), Number(dataset.column));
    if ("example" in dataset) {
      this.#field.value = toJsonText(EXAMPLE_MANIFEST);
      this.#goTo(1, 1);
      this.#check();
    }
  }

  #goTo(line: number, column: number): void {
    const lines = this.#field.value.split("\n");
    const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
    this.#field.setSelectionRange(start + column - 1, start + column - 1);
    this.#field.focus();
    this.#field.scrollTop = (this.#field.scrollHeight * (line - 6)) / lines.length;
  }

  async #check(): Promise<void> {
    const isEmpty = this.#field.value.trim() === "";
    // The example would replace the user's text.
    part(this, "[data-example]").hidden = !isEmpty;
    if (isEmpty) return this.#show(verdict("unchecked", "Waiting", "Findings appear here as you type."));
    this.#checker ??= loadChecker();
    const checker = await this.#checker.catch(() => undefined);
    if (!checker) {
      this.#checker = undefined;
      return this.#show(
        verdict("unchecked", "Not checked", "The validator could not be loaded. Check your connection."),
      );
    }
    const text = this.#field.value;
    const { manifest, findings } = checker.check(text);
    const next =
      manifest &&
      !hasErrors(findings) &&
      nextStep(manifest.name, text, checker.names.has(manifest.name), checker.settings);
    this.#show(verdictOn(findings), next || "", findings.map(findingItem).join(""));
  }

  #show(status: unknown, next: unknown = "", findings = ""): void {
    part(this, "[role=status]").innerHTML = String(status);
    Object.assign(part(this, ".next"), { innerHTML: String(next), inert: false });
    part(this, ".findings").innerHTML = findings;
  }
}

customElements.define("manifest-check", ManifestCheck);
