import { error, type Finding, warning } from "../findings/finding.ts";
import type { ServiceOptions } from "../network/reply.ts";
import { orUnavailable } from "../network/unreachable.ts";
import { NODE_ADAPTERS } from "./adapters.node.ts";
import type { Lookup } from "./facts.ts";
import { formatPackageSpec, type PackageSpec } from "./package-spec.ts";

export type { Lookup, PackageFacts, PackageRelease } from "./facts.ts";

export interface LookupOptions extends ServiceOptions {
  /** Leaves out an image's labels and date, since reading them counts as a pull. */
  digestOnly?: boolean;
}

/** Asks a package's registry about the release that the spec names, or else the latest. An outage is never `missing`. */
export function lookUpPackage(spec: PackageSpec, options: LookupOptions = {}): Promise<Lookup> {
  return orUnavailable(() => NODE_ADAPTERS[spec.ecosystem].lookUp(spec, options));
}

/** Why a look-up found no package. Only an answer from the package's registry is an error. */
export function lookupFailure(spec: PackageSpec, lookup: Exclude<Lookup, { status: "found" }>): Finding {
  if (lookup.status === "unavailable")
    return warning("PACKAGE_LOOKUP_UNAVAILABLE", {
      what: `${formatPackageSpec(spec)} could not be looked up: ${lookup.reason}`,
      why: "That says nothing about the package.",
      fix: "Run the command again when its registry can be reached.",
    });
  const why = "Nobody can install it.";
  if (lookup.absent === "package")
    return error("PACKAGE_NOT_FOUND", { what: lookup.reason, why, fix: "Check the spelling, or publish it first." });
  const fix = `Name a published version${lookup.latest ? `: the latest is ${lookup.latest}` : ""}.`;
  return error("PACKAGE_VERSION_NOT_FOUND", { what: lookup.reason, why, fix });
}
