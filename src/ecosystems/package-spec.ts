import type { PinnedPackage } from "../formats/types.ts";

export type Ecosystem = PinnedPackage["ecosystem"];

export const ECOSYSTEMS: readonly Ecosystem[] = ["npm", "pip", "docker"];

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

const FORMS: Record<Ecosystem, RegExp> = {
  npm: /^(?<name>(?:@[a-z0-9][\w.-]*\/[\w]|[A-Za-z0-9])[\w.-]*)(?:@(?<version>\d+\.\d+\.\d+(?:-[\w.-]+)?|(?![vx]\d*(?:\.|$|\+))[a-z][\w-]*)(?:\+[\w.-]+)?)?$/,
  pip: /^(?<name>[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)(?<extras>\[[\w.,-]+\])?(?:(?:==|@)(?<version>\d[A-Za-z0-9.!+]*|latest))?$/,
  docker:
    /^(?<name>(?:[a-z0-9][a-z0-9.-]*(?::\d+)?\/)?[a-z0-9][a-z0-9._-]*(?:\/[a-z0-9][a-z0-9._-]*)*)(?::(?<version>\w[\w.-]{0,127}))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$/,
};

/** npm and uv take a name with one of these endings for a local file. */
const ARCHIVE = /\.(?:tgz|tar|tar\.\w+|whl|zip)$/i;

export function parsePackageSpec(ecosystem: Ecosystem, text: string): PackageSpec | undefined {
  const { name, version, extras, digest } = FORMS[ecosystem].exec(text)?.groups ?? {};
  if (!name || (ecosystem !== "docker" && (ARCHIVE.test(name) || ARCHIVE.test(text)))) return undefined;
  return {
    ecosystem,
    name,
    ...(version && version !== "latest" && { version }),
    ...(extras && { extras }),
    ...(digest && { digest }),
  };
}

export function formatPackageSpec({ ecosystem, name, version, extras = "", digest }: PackageSpec): string {
  if (ecosystem === "docker") return `${name}${version ? `:${version}` : ""}${digest ? `@${digest}` : ""}`;
  return version ? `${name}${extras}${ecosystem === "npm" ? "@" : "=="}${version}` : name + extras;
}

/** The same for two spellings of one package, such as `Foo_Bar` and `foo-bar` on PyPI. */
export function packageIdentity({ ecosystem, name }: Pick<PackageSpec, "ecosystem" | "name">): string {
  if (ecosystem === "pip") return `pip:${name.toLowerCase().replace(/[-_.]+/g, "-")}`;
  if (ecosystem === "docker") return `docker:${name.replace(/^((index\.)?docker\.io\/)?(library\/)?/, "")}`;
  return `npm:${name}`;
}
