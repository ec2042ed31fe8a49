import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FindingError } from "../../findings/finding.ts";
import type { Lock, LockedPackage } from "../../formats/types.ts";
import { unfitLock } from "../installer.node.ts";
import { parseRequirements, requirementsText } from "./requirements.ts";
import type { Uv } from "./uv.node.ts";

const releaseOf = ({ name, version }: LockedPackage): string => `${name}==${version}`;

/**
 * The part of a stranger's lock that this machine needs. uv resolves the release with the locked versions alone, before
 * anything is installed: a wheel can run code each time that Python starts. Throws a `FindingError` if they do not fit.
 */
export async function neededPartOf(lock: Lock, release: string, uv: Uv, folder: string): Promise<Lock> {
  const versions = lock.packages.map((locked) => ({ ...locked, digests: [] }));
  writeFileSync(join(folder, "requirements.in"), `${release}\n`);
  writeFileSync(join(folder, "constraints.txt"), requirementsText({ ...lock, packages: versions }));
  const files = ["requirements.in", "--constraint", "constraints.txt", "--output-file", "needed.txt"];
  const flags = ["--only-binary", ":all:", "--python", "venv", "--no-header", "--no-annotate"];
  await uv(release, ["pip", "compile", ...files, ...flags]).catch((cause) => {
    const [finding] = cause instanceof FindingError ? cause.findings : [];
    if (finding?.code !== "INSTALL_FAILED") throw cause;
    throw unfitLock(`The locked versions are not those that ${release} and its dependencies ask for`, finding.detail);
  });

  const needed = parseRequirements(readFileSync(join(folder, "needed.txt"), "utf8")).map(releaseOf);
  const lacking = needed.find((one) => !lock.packages.some((locked) => releaseOf(locked) === one));
  if (lacking) throw unfitLock(`${release} needs ${lacking}, which is not in the lock`);
  // One with a marker may be for another system.
  const extra = lock.packages.find((locked) => !locked.marker && !needed.includes(releaseOf(locked)));
  if (extra) throw unfitLock(`The lock has ${releaseOf(extra)}, which no package asks for`);
  return { ...lock, packages: lock.packages.filter((locked) => needed.includes(releaseOf(locked))) };
}
