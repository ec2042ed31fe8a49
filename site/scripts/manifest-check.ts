import { hasErrors } from "../../src/findings/finding.ts";
import { toJsonText } from "../../src/formats/json-value.ts";
import { EXAMPLE_MANIFEST } from "../markup/example-manifest.ts";
import { findingItem } from "../markup/findings.ts";
import { initAdvice, nextStep, verdict, verdictOn } from "../markup/submission.ts";
import { part } from "./dom.ts";
import { recall, remember } from "./memory.ts";

const PAUSE = 150;
/** A package's name, alone or as a command that runs or installs it. */
const PACKAGE_NAME = /^(?:npx +(?:-y +)?|npm +i(?:nstall)? +|npm:)?(@?\w[\w./@-]{0,250})$/;

/** The validator is large, so it is fetched after the first view. */
const loadChecker = async () => (await import("./submission-checker.ts")).loadChecker();

class ManifestCheck extends HTMLElement {
  readonly #field = part<HTMLTextAreaElement>(this, "textarea");
  #checker?: ReturnType<typeof loadChecker>;
  #timer?: number;

  connectedCallback(): void {
    this.#field.value ||= recall("manifest") ?? "";
    this.#field.addEventListener("input", () => {
      remember("manifest", this.#field.value);
      // A link must never carry an earlier text than the one on screen.
      part(this, ".next").inert = true;
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#check(), PAUSE);
    });
    this.addEventListener("click", ({ target }) => this.#press(target as HTMLElement));
    this.#check();
  }

  #press({ dataset }: HTMLElement): void {
    if ("copies" in dataset) this.#copy();
    if (dataset.line) this.#goTo(Number(dataset.line), Number(dataset.column));
    if ("example" in dataset) {
      this.#field.value = toJsonText(EXAMPLE_MANIFEST);
      remember("manifest", this.#field.value);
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
    const packageName = PACKAGE_NAME.exec(this.#field.value.trim())?.[1];
    if (packageName)
      return this.#show(
        verdict("unchecked", "Not a manifest", "That looks like a package's name."),
        initAdvice(packageName),
      );
    this.#checker ??= loadChecker();
    const checker = await this.#checker.catch(() => undefined);
    if (!checker) {
      this.#checker = undefined;
      return this.#show(
        verdict("unchecked", "Not checked", "The validator could not be loaded. Check your connection."),
      );
    }
    const text = this.#field.value;
    const { name, findings, isListed } = checker.check(text);
    const next = name && !hasErrors(findings) ? nextStep(name, text, isListed, checker.settings) : "";
    this.#show(verdictOn(findings, isListed), next, findings.map(findingItem).join(""));
  }

  async #copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(this.#field.value);
    } catch {
      this.#field.select();
      const advice =
        "Your browser did not let this page copy. The manifest is selected: copy it, and paste it on GitHub.";
      part(this, "[role=status]").innerHTML = String(verdict("drifted", "Not copied", advice));
    }
  }

  #show(status: unknown, next: unknown = "", findings = ""): void {
    part(this, "[role=status]").innerHTML = String(status);
    Object.assign(part(this, ".next"), { innerHTML: String(next), inert: false });
    part(this, ".findings").innerHTML = findings;
  }
}

customElements.define("manifest-check", ManifestCheck);
