import { storedIndexPath } from "../../local/index/cache.ts";
import { skillIndexes, skillRefusals } from "../../local/skills-policy.ts";
import { policyPaths } from "../../local/state/policy-files.ts";
import type { Collection } from "../../skills/collection.ts";
import { skillFoldersIn } from "../../skills/folder.ts";
import { readOnChange } from "../file-poll.ts";
import { logFailure } from "../log.ts";
import type { SourceContext } from "../source.ts";
import type { Scan, Scanner } from "./scan.ts";

/** The skills in one folder, kept up to date. Until there is one, none of the code that reads a skill is loaded. */
export class SkillWatcher {
  readonly folder: string;
  readonly #context: SourceContext;
  #scan: Scan = { skills: new Map(), failed: [], references: new Map(), offer: {}, watched: [] };
  #scanner?: Promise<Scanner>;
  #indexFiles: string[] = [];
  #stop?: () => void;

  constructor(folder: string, context: SourceContext) {
    this.folder = folder;
    this.#context = context;
  }

  /** A new object after each reload. */
  get now(): Scan {
    return this.#scan;
  }

  /** Reads the folder, and goes on following it. */
  async open(): Promise<void> {
    const failed = (cause: unknown) => logFailure(this.#context.log, "skills_reload_failed", cause);
    let reloaded: Promise<unknown> | undefined;
    const read = () => {
      reloaded = this.reload().catch(failed);
    };
    const files = () => [this.folder, ...this.#scan.watched, ...policyPaths(), ...this.#indexFiles];
    this.#stop = readOnChange(files, read, failed);
    await reloaded;
  }

  /** `afresh` checks even the skills whose SKILL.md has not changed. */
  async reload({ afresh = false } = {}): Promise<Collection> {
    if (!this.#scanner && skillFoldersIn(this.folder).length === 0) return this.#scan;
    this.#scanner ??= import("./scan.ts").then(({ createScanner }) => createScanner(this.#context.log));
    const scan = await this.#scanner;
    this.#scan = scan(this.#allowedFolders(), afresh);
    this.#context.changed();
    return this.#scan;
  }

  #allowedFolders(): string[] {
    this.#indexFiles = skillIndexes().map(storedIndexPath);
    const refusalOf = skillRefusals();
    return skillFoldersIn(this.folder).filter((folder) => {
      const refusal = refusalOf(folder);
      if (refusal) this.#context.log("policy_refused", refusal);
      return !refusal;
    });
  }

  close(): void {
    this.#stop?.();
  }
}
