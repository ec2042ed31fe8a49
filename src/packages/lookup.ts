import type { PackageSpec } from "../launch/package-spec.ts";
import type { Lookup } from "./facts.ts";
import type { ServiceOptions } from "./reply.ts";
import { orUnavailable } from "./unreachable.ts";

export type { Lookup, PackageFacts, PackageRelease } from "./facts.ts";

export interface LookupOptions extends ServiceOptions {
  /** Leaves out an image's labels and date, since reading them counts as a pull. */
  digestOnly?: boolean;
}

/** Asks a package's registry about the release that the spec names, or else the latest. An outage is never `missing`. */
export function lookUpPackage(spec: PackageSpec, options: LookupOptions = {}): Promise<Lookup> {
  return orUnavailable(async () => {
    if (spec.ecosystem === "npm") return (await import("./npm.ts")).lookUpNpm(spec, options);
    if (spec.ecosystem === "pip") return (await import("./pypi.ts")).lookUpPypi(spec, options);
    return (await import("./oci.ts")).lookUpImage(spec, options);
  });
}
