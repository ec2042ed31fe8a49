import { error, type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Manifest } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { packageCommandOf } from "../../launch/package-command.ts";
import { packageIdentity } from "../../launch/package-spec.ts";
import { glanceOf, isOneSlipApart } from "../names.ts";

/** What makes two entries the same server: the package with its arguments, or the remote address. */
function launchKeys(manifest: Manifest): [key: string, transport: string][] {
  // A retired entry may be listed again under a better name.
  if (manifest.deprecated || manifest.withdrawn) return [];
  return blocksOf(manifest).flatMap(([transport, block]): [string, string][] => {
    if (!block.command) return block.url ? [[block.url.replace(/\/+$/, "").toLowerCase(), transport]] : [];
    const command = packageCommandOf(block);
    if (!command) return [];
    const { spec, executable = spec.name, serverArgs } = command;
    return [
      [JSON.stringify([packageIdentity(spec), executable === spec.name ? "" : executable, ...serverArgs]), transport],
    ];
  });
}

export const isSameServer = (a: Manifest, b: Manifest): boolean =>
  a.name === b.name && JSON.stringify(launchKeys(a)) === JSON.stringify(launchKeys(b));

/** The entries that came first, against which each later one is judged. */
export class Peers {
  readonly #byLowerCase = new Map<string, string>();
  readonly #byGlance = new Map<string, string>();
  readonly #byLaunch = new Map<string, string>();

  /** `watched` names are also guarded against slips of the keyboard, which takes a comparison with each. */
  constructor(private readonly watched: readonly string[] = []) {}

  add(name: string, manifest?: Manifest): void {
    const claim = (owners: Map<string, string>, key: string) => owners.has(key) || owners.set(key, name);
    claim(this.#byLowerCase, name.toLowerCase());
    claim(this.#byGlance, glanceOf(name));
    for (const [key] of manifest ? launchKeys(manifest) : []) claim(this.#byLaunch, key);
  }

  judge(name: string, manifest: Manifest | undefined, isNew: boolean): Finding[] {
    const collision = this.#sameFolder(name);
    const lookalike = isNew && collision.length === 0 ? this.#lookalike(name) : [];
    return [...collision, ...lookalike, ...(manifest ? this.#sameLaunch(name, manifest) : [])];
  }

  #sameFolder(name: string): Finding[] {
    const first = this.#byLowerCase.get(name.toLowerCase());
    if (!first) return [];
    return [
      error("MANIFEST_NAME_COLLISION", {
        at: ["name"],
        what: `The folders ${quoted(name)} and ${quoted(first)} collide`,
        why: "They are one folder on macOS and Windows.",
        fix: "Choose another name, in lower case.",
      }),
    ];
  }

  #lookalike(name: string): Finding[] {
    const first = this.#byGlance.get(glanceOf(name)) ?? this.watched.find((other) => isOneSlipApart(name, other));
    if (!first) return [];
    return [
      warning("MANIFEST_LOOKALIKE_NAME", {
        at: ["name"],
        what: `${quoted(name)} looks like ${quoted(first)}, which is listed`,
        why: "Users could install one for the other, so a maintainer must look.",
        fix: "Choose a name that says how this server differs, such as one with its maker in it.",
      }),
    ];
  }

  #sameLaunch(name: string, manifest: Manifest): Finding[] {
    const [key = "", transport = ""] = launchKeys(manifest).find(([key]) => this.#byLaunch.has(key)) ?? [];
    const first = this.#byLaunch.get(key);
    if (!first) return [];
    return [
      error("MANIFEST_DUPLICATE_SERVER", {
        at: [transport],
        what: `${quoted(name)} collides with ${quoted(first)}, which already lists the same ${key.startsWith("[") ? "package and arguments" : "URL"}`,
        why: "One server has one entry.",
        fix: `Improve ${quoted(first)} instead.`,
      }),
    ];
  }
}
