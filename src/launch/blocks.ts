import { packageCommandOf } from "../ecosystems/package-command.ts";
import { type PackageSpec, parsePackageSpec } from "../ecosystems/package-spec.ts";
import type { HttpBlock, Manifest, StdioBlock, Transport, UnixBlock } from "../formats/types.ts";

export const TRANSPORTS: readonly Transport[] = ["stdio", "http", "sse", "unix"];

/** Any launch block. `cwd` and `socket_path` appear only in a user's own servers. */
export type Block = Partial<StdioBlock & HttpBlock & UnixBlock> & { cwd?: string | null; socket_path?: string };

/** The part of a manifest that says how to reach the server. A user's own server has no more than this. */
export type Launchable = Pick<Manifest, "name" | "transport" | "credentials" | "auth"> & { [T in Transport]?: Block };

export function blocksOf(manifest: { [T in Transport]?: Block }): [Transport, Block][] {
  const blocks: [Transport, Block][] = [];
  for (const transport of TRANSPORTS) {
    const block = manifest[transport];
    if (block) blocks.push([transport, block]);
  }
  return blocks;
}

/** The package that an entry runs, with the version that its command or its `install` asks for. */
export function launchedPackage(manifest: Launchable & Pick<Manifest, "install">): PackageSpec | undefined {
  const blocks = [manifest[manifest.transport.default], ...blocksOf(manifest).map(([, block]) => block)];
  const spec = blocks.map(packageCommandOf).find(Boolean)?.spec;
  return spec && { ...parsePackageSpec(spec.ecosystem, manifest.install?.[spec.ecosystem] ?? ""), ...spec };
}

/** The templates of a block that Hive leaves as they are: it passes a value only as a variable of its own name. */
export function unfilledByHive({ args = [], env = {}, url = "" }: Block): string[] {
  const renamed = Object.entries(env).flatMap(([name, value]) => (value === `{${name}}` ? [] : value));
  return [...args, ...renamed, url];
}
