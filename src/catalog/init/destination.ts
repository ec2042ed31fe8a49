import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { error, type Finding, isError } from "../../findings/finding.ts";
import { shownPath, writeJsonFile } from "../../formats/files.node.ts";
import { toJsonText } from "../../formats/json-value.ts";
import { layout } from "../../formats/layout.ts";
import type { Contract, Lock, Manifest, Taxonomy } from "../../formats/types.ts";
import { checkManifestText } from "../../manifest/check.ts";
import type { RuleContext } from "../../manifest/rules/rule.ts";
import { registryContext } from "../../manifest/validate.node.ts";
import { writeRecord } from "../../probe/write-record.ts";

/** A finding about a manifest that is in no file, and so has no line to point at. */
export const unplaced = ({ file, line, column, excerpt, autofix, ...finding }: Finding): Finding => finding;

/** Where a new entry goes: into a registry, or else into a folder of its own. */
export class Destination {
  readonly #context: RuleContext;
  readonly root: string | undefined;

  constructor(root: string | undefined, now: Date) {
    this.root = root;
    this.#context = root ? registryContext(root, now) : { now };
  }

  get taxonomy(): Taxonomy | undefined {
    return this.#context.taxonomy;
  }

  get privateHosts(): readonly string[] {
    return this.#context.privateHosts ?? [];
  }

  folderOf(name: string): string {
    return this.root ? join(this.root, layout.entry(name)) : resolve(name);
  }

  /** Why this name cannot be used, if it cannot. */
  clashes(name: string | undefined): Finding[] {
    if (!name || !lstatSync(this.folderOf(name), { throwIfNoEntry: false })) return [];
    const folder = shownPath(this.folderOf(name));
    return [
      error("INIT_EXISTS", {
        at: ["name"],
        what: `${folder} already exists`,
        why: "`init` never overwrites anything.",
        fix: `Choose another name with --name, or refresh that entry with \`hive-mcp test ${folder} --write\`.`,
      }),
    ];
  }

  /** The validation errors of a manifest. */
  faults(manifest: Manifest): Finding[] {
    return checkManifestText(toJsonText(manifest), "", this.#context).findings.filter(isError).map(unplaced);
  }

  /** Returns the paths of the files that it wrote. */
  write(manifest: Manifest, contract: Contract | undefined, lock?: Lock): string[] {
    const folder = this.folderOf(manifest.name);
    mkdirSync(dirname(folder), { recursive: true });
    // This fails if the folder has appeared while the server was starting.
    mkdirSync(folder);
    const manifestPath = join(folder, "manifest.json");
    writeJsonFile(manifestPath, manifest);
    return [manifestPath, ...(contract ? writeRecord(folder, contract, lock) : [])].map(shownPath);
  }
}
