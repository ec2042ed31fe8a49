import { ADAPTERS, INIT_ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import { formatPackageSpec, type PackageSpec, parsePackageSpec } from "../../ecosystems/package-spec.ts";
import { usageError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import { nativeEntry } from "../../launch/published.ts";

/** Reads `npm:PACKAGE[@VERSION]` or `pypi:PACKAGE[==VERSION]`. Gives undefined for an entry's name, which has no colon. */
export function parsePackageSource(text: string): PackageSpec | undefined {
  const [, prefix, rest = ""] = /^([^:]*):(.*)$/s.exec(text) ?? [];
  if (prefix === undefined) return undefined;
  const ecosystem = INIT_ECOSYSTEMS.find((one) => ADAPTERS[one].serverJsonType === prefix.toLowerCase());
  const spec = ecosystem && parsePackageSpec(ecosystem, rest);
  if (spec) return spec;
  const forms = INIT_ECOSYSTEMS.map((one) => `${ADAPTERS[one].serverJsonType}:PACKAGE`);
  throw usageError(
    `${quoted(text)} does not name a package`,
    ecosystem
      ? `After "${prefix}:", write ${ADAPTERS[ecosystem].spec.hint}. A range, a path or a URL cannot be locked.`
      : `Write an entry's name, ${listed(forms, "or")}. For any other server, use \`hive-mcp add\`.`,
  );
}

export const formatPackageSource = (spec: PackageSpec): string =>
  `${ADAPTERS[spec.ecosystem].serverJsonType}:${formatPackageSpec(spec)}`;

/** The package that an unlisted release runs, at its exact version. */
export function packageOfRelease(release: IndexEntry): PackageSpec {
  const { ecosystem, name, extras } = launchedPackage(nativeEntry(release)) as PackageSpec;
  return { ecosystem, name, extras, version: release.version };
}
