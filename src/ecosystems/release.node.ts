import { error, FindingError } from "../findings/finding.ts";
import { unavailable } from "./installer.node.ts";
import { lookUpPackage, lookupFailure } from "./lookup.node.ts";
import type { PackageSpec } from "./package-spec.ts";

/** The version and digest that a spec stands for today. */
export async function lookUpRelease(
  spec: PackageSpec,
  privateHosts: readonly string[] | undefined,
): Promise<{ version: string; digest: string }> {
  const lookup = await lookUpPackage(spec, { digestOnly: true, privateHosts });
  if (lookup.status === "found") return { version: lookup.package.version, digest: lookup.package.digest };
  const { what, why, fix } = lookupFailure(spec, lookup);
  throw lookup.status === "missing" ? new FindingError(error("INSTALL_FAILED", { what, why, fix })) : unavailable(what);
}
