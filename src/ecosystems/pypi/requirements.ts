import type { Lock, LockedPackage } from "../../formats/types.ts";
import type { PackageCommand } from "../package-command.ts";
import { projectName } from "./adapter.ts";

/** The packages of a requirements file that `uv pip compile --generate-hashes` wrote. */
export function parseRequirements(text: string): LockedPackage[] {
  const lines = text.replace(/\\\r?\n/g, " ").split("\n");
  return lines.flatMap((line) => {
    const [requirement = "", ...hashes] = line.split("--hash=").map((part) => part.trim());
    const [release = "", marker] = requirement.split(";").map((part) => part.trim());
    const [name, version] = release.split("==");
    if (!name || !version || /^[#-]/.test(name)) return [];
    return { name, version, marker, digests: hashes.filter((hash) => hash.startsWith("sha256:")) };
  });
}

export const requirementsText = ({ packages }: Lock): string =>
  packages
    .map(({ name, version, marker, digests }) => {
      const hashes = digests.map((digest) => ` --hash=${digest}`).join("");
      return `${name}==${version}${marker ? ` ; ${marker}` : ""}${hashes}\n`;
    })
    .join("");

/** The server's own package. Its marker says which Pythons and systems the whole lock is for. */
export const topPackage = ({ packages }: Pick<Lock, "packages">, name: string): LockedPackage | undefined =>
  packages.find((locked) => locked.name === projectName(name));

export const withOldestPython = (marker: string | undefined, python: string): string =>
  `python_full_version >= '${python}'${marker ? ` and (${marker})` : ""}`;

export const oldestPythonIn = (marker = ""): string | undefined =>
  /^python_full_version >= '(\d[\d.]*)'/.exec(marker)?.[1];

/** The launch's own `--python`: `3.12`, or `>=3.12`. */
export const requestedPython = ({ flags }: PackageCommand): string | undefined =>
  flags.find(({ name }) => name === "--python")?.value;
