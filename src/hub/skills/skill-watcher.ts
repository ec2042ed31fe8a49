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
    this.#stop = readOnChange(() => [this.folder, ...this.#scan.watched], read, failed);
    await reloaded;
  }

  /** `afresh` checks even the skills whose SKILL.md has not changed. */
  async reload({ afresh = false } = {}): Promise<Collection> {
    if (!this.#scanner && skillFoldersIn(this.folder).length === 0) return this.#scan;
    this.#scanner ??= import("./scan.ts").then(({ createScanner }) => createScanner(this.#context.log));
    const scan = await this.#scanner;
    this.#scan = scan(skillFoldersIn(this.folder), afresh);
    this.#context.changed();
    return this.#scan;
  }

  close(): void {
    this.#stop?.();
  }
}
