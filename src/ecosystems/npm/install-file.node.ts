import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { quoted } from "../../findings/text.ts";
import type { Installed, InstallRequest } from "../installed.ts";
import { wrongPackageFile } from "../installer.node.ts";
import type { PackageSummary } from "./fetch/job.ts";
import { npmInstall } from "./resolve.node.ts";

type InstalledPackage = Partial<PackageSummary> & { version: string; integrity: string };

/** Installs a tarball from `npm pack`, with the dependencies that its users would get today. No script runs. */
export async function installTarball(
  file: string,
  request: InstallRequest,
): Promise<Pick<Installed, "package"> & { summary: PackageSummary }> {
  const { command, pin, folder } = request;
  const { name } = command.spec;
  if (!/\.(tgz|tar\.gz)$/i.test(file)) throw wrongPackageFile(file, "is not an npm tarball", "npm pack");
  // A plain name inside the folder: npm cannot misread it, and the sandbox sees it.
  copyFileSync(file, join(folder, "packed.tgz"));
  writeFileSync(join(folder, "package.json"), '{ "private": true }\n');
  await npmInstall(basename(file), ["./packed.tgz"], request, { npm_config_allow_file: "root" });

  const { packages } = JSON.parse(readFileSync(join(folder, "package-lock.json"), "utf8"));
  const [packed = ""] = Object.keys(packages[""].dependencies);
  if (packed !== name) throw wrongPackageFile(file, `holds ${quoted(packed)}, and not ${quoted(name)}`, "npm pack");
  const { version, integrity: digest, bin = {} }: InstalledPackage = packages[`node_modules/${name}`];
  return { package: { ecosystem: "npm", name, version, digest, resolved_at: pin.resolved_at }, summary: { bin } };
}
