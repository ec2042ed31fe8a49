import { packageIdentity } from "../../ecosystems/package-spec.ts";
import type { Manifest } from "../../formats/types.ts";
import { blocksOf, launchedPackage } from "../../launch/blocks.ts";
import { glanceOf, isOneSlipApart } from "../../manifest/names.ts";

/**
 * What an entry runs: its package, whatever the arguments, and its URLs, whatever the query. This is stricter than the
 * rule for entries that people submit, since nobody has chosen these.
 */
export function serverKeysOf(manifest: Manifest): string[] {
  const spec = launchedPackage(manifest);
  const urls = blocksOf(manifest).flatMap(([, { command, url }]) => (url && !command ? url : []));
  return [
    ...(spec ? [packageIdentity(spec)] : []),
    ...urls.map((url) => url.toLowerCase().replace(/\/?([?#].*)?$/s, "")),
  ];
}

/** Two names that are one typo apart always have one of these in common. */
const withOneLetterDropped = (name: string): string[] => [
  name,
  ...Array.from(name, (_, at) => name.slice(0, at) + name.slice(at + 1)),
];

/** The names and servers that are spoken for. A look-up takes the same time however many there are. */
export class Taken {
  readonly #byServer = new Map<string, string>();
  readonly #byGlance = new Map<string, string>();
  readonly #byShortened = new Map<string, string[]>();

  add(name: string, serverKeys: string[] = []): void {
    for (const key of serverKeys) if (!this.#byServer.has(key)) this.#byServer.set(key, name);
    if (!this.#byGlance.has(glanceOf(name))) this.#byGlance.set(glanceOf(name), name);
    for (const key of withOneLetterDropped(name))
      if (!this.#byShortened.get(key)?.push(name)) this.#byShortened.set(key, [name]);
  }

  /** The entry that runs one of these already. */
  duplicateOf(serverKeys: string[]): string | undefined {
    return serverKeys.map((key) => this.#byServer.get(key)).find(Boolean);
  }

  /** The entry that has this name, or one that could be mistaken for it. */
  lookalikeOf(name: string): string | undefined {
    const similar = withOneLetterDropped(name).flatMap((key) => this.#byShortened.get(key) ?? []);
    return this.#byGlance.get(glanceOf(name)) ?? similar.find((other) => isOneSlipApart(name, other));
  }
}
