import { packageCommandOf } from "../../ecosystems/package-command.ts";
import { packageIdentity } from "../../ecosystems/package-spec.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Manifest } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { glanceOf, isOneSlipApart } from "../names.ts";

export interface LaunchKey {
  key: string;
  transport: string;
}

/** What makes two entries the same server: the package with its arguments, or the remote address. */
export function launchKeys(manifest: Manifest | undefined): LaunchKey[] {
  const keys: LaunchKey[] = [];
  // A retired entry may be listed again under a better name.
  if (!manifest || manifest.deprecated || manifest.withdrawn) return keys;
  for (const [transport, block] of blocksOf(manifest)) {
    const command = packageCommandOf(block);
    if (command) {
      const { spec, executable = spec.name, serverArgs } = command;
      const key = JSON.stringify([packageIdentity(spec), executable === spec.name ? "" : executable, serverArgs]);
      keys.push({ key, transport });
    } else if (block.url && !block.command)
      keys.push({ key: block.url.replace(/(?<!\/)\/+$/, "").toLowerCase(), transport });
  }
  return keys;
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

  add(name: string, manifest?: Manifest, launches = launchKeys(manifest)): void {
    this.#claim(name, glanceOf(name), launches);
  }

  /** Judges an entry against those so far, and adds it to them. */
  admit(name: string, manifest: Manifest | undefined, isNew: boolean): Finding[] {
    const glance = glanceOf(name);
    const launches = launchKeys(manifest);
    const collision = this.#sameFolder(name);
    const lookalike = isNew && collision.length === 0 ? this.#lookalike(name, glance) : [];
    const findings = collision.concat(lookalike, this.#sameLaunch(name, launches));
    this.#claim(name, glance, launches);
    return findings;
  }

  #claim(name: string, glance: string, launches: LaunchKey[]): void {
    const claim = (owners: Map<string, string>, key: string) => owners.has(key) || owners.set(key, name);
    claim(this.#byLowerCase, name.toLowerCase());
    claim(this.#byGlance, glance);
    for (const { key } of launches) claim(this.#byLaunch, key);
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

  #lookalike(name: string, glance: string): Finding[] {
    const first = this.#byGlance.get(glance) ?? this.watched.find((other) => isOneSlipApart(name, other));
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

  #sameLaunch(name: string, launches: LaunchKey[]): Finding[] {
    const { key = "", transport = "" } = launches.find(({ key }) => this.#byLaunch.has(key)) ?? {};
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
