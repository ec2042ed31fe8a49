import type { PinnedPackage } from "../formats/types.ts";
import { ADAPTERS } from "./adapters.ts";

export type Ecosystem = PinnedPackage["ecosystem"];

/** A package on its ecosystem's own registry: never a URL, a path, a git address or an alias. */
export interface PackageSpec {
  ecosystem: Ecosystem;
  name: string;
  /** An exact version or a tag. `latest` is the same as none. */
  version?: string;
  /** PyPI's extras with their brackets: `[mcp]`. */
  extras?: string;
  /** An image's digest. */
  digest?: string;
}

export function parsePackageSpec(ecosystem: Ecosystem, text: string): PackageSpec | undefined {
  const { pattern, localFile } = ADAPTERS[ecosystem].spec;
  const { name, version, extras, digest } = pattern.exec(text)?.groups ?? {};
  if (!name || localFile?.test(name) || localFile?.test(text)) return undefined;
  return {
    ecosystem,
    name,
    ...(version && version !== "latest" && { version }),
    ...(extras && { extras }),
    ...(digest && { digest }),
  };
}

export const formatPackageSpec = (spec: PackageSpec): string => ADAPTERS[spec.ecosystem].spec.format(spec);

/** The same for two spellings of one package, such as `Foo_Bar` and `foo-bar` on PyPI. */
export const packageIdentity = ({ ecosystem, name }: Pick<PackageSpec, "ecosystem" | "name">): string =>
  `${ecosystem}:${ADAPTERS[ecosystem].spec.normalizeName(name)}`;
