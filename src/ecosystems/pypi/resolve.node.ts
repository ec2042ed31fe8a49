import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gt } from "@renovatebot/pep440";
import { FindingError } from "../../findings/finding.ts";
import type { Lock, LockedPackage } from "../../formats/types.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { makeLock } from "../lock.ts";
import type { ResolveRequest } from "../node-adapter.ts";
import { formatPackageSpec } from "../package-spec.ts";
import { lookUpRelease } from "../release.node.ts";
import { parseRequirements, requestedPython, topPackage, withOldestPython } from "./requirements.ts";
import { type Uv, withUv } from "./uv.node.ts";

/** A lock starts at the first of these that the whole tree supports. MCP's own Python SDK needs 3.10. */
const PYTHONS = ["3.10", "3.11", "3.12", "3.13", "3.14", "3.15"];

/** Holds the Python that uv resolves with, so that it does not search for one in every attempt. */
const RESOLVER_VENV = "resolver-venv";

const LINUX = { system: "linux", machine: "x86_64" };
const LINUX_ARM = { system: "linux", machine: "aarch64" };
const MAC = { system: "darwin", machine: "arm64" };
const MAC_INTEL = { system: "darwin", machine: "x86_64" };
const WINDOWS = { system: "win32", machine: "AMD64" };
type Platform = typeof LINUX;

/** A lock is for the first of these groups that has a wheel of every package. */
const PLATFORM_GROUPS: Platform[][] = [
  [LINUX, MAC, WINDOWS, LINUX_ARM, MAC_INTEL],
  [LINUX, MAC, WINDOWS],
  [LINUX, MAC],
  [LINUX, WINDOWS],
  [LINUX],
  [MAC],
  [WINDOWS],
];

/** uv reads these settings only from a file. */
function platformSettings(platforms: Platform[]): string {
  const required = platforms.map(
    ({ system, machine }) => `sys_platform == '${system}' and platform_machine == '${machine}'`,
  );
  const isEverySystem = [LINUX, MAC, WINDOWS].every((platform) => platforms.includes(platform));
  const systems = isEverySystem ? [] : platforms.map(({ system }) => `sys_platform == '${system}'`);
  return `[tool.uv]\nrequired-environments = ${JSON.stringify(required)}\nenvironments = ${JSON.stringify(systems)}\n`;
}

function pythonsToTry(requested: string | undefined): string[] {
  if (!requested) return PYTHONS;
  const oldest = requested.replace(">=", "");
  return oldest === requested ? [oldest] : [oldest, ...PYTHONS.filter((python) => gt(python, oldest))];
}

async function compile(uv: Uv, folder: string, release: string, date: string, python: string) {
  const output = join(folder, "requirements.txt");
  // uv would keep the versions of an earlier output.
  rmSync(output, { force: true });
  await uv(release, [
    ...[
      "pip",
      "compile",
      "requirements.in",
      "--output-file",
      output,
      "--generate-hashes",
      "--no-header",
      "--no-annotate",
    ],
    // With wheels alone no code runs, so any Python can resolve for any other.
    ...["--only-binary", ":all:", "--python", RESOLVER_VENV, "--universal", "--python-version", python],
    ...["--exclude-newer", date, "--resolution", "highest", "--fork-strategy", "requires-python"],
  ]);
  return parseRequirements(readFileSync(output, "utf8"));
}

/** The tree of a release as of the pin's date, which is the same on every machine. `uv` runs in `folder`. */
export async function resolveIn(folder: string, uv: Uv, { command, pin }: ResolveRequest, version: string) {
  const release = formatPackageSpec({ ...command.spec, version });
  writeFileSync(join(folder, "requirements.in"), `${release}\n`);
  await uv(release, ["venv", "--no-project", "--python", ">=3.8", RESOLVER_VENV]);
  const failures: FindingError[] = [];
  for (const platforms of PLATFORM_GROUPS) {
    writeFileSync(join(folder, "pyproject.toml"), platformSettings(platforms));
    for (const python of pythonsToTry(requestedPython(command))) {
      try {
        return lockOf(await compile(uv, folder, release, pin.resolved_at, python), command.spec.name, python);
      } catch (cause) {
        if (!(cause instanceof FindingError) || cause.findings[0]?.code !== "INSTALL_FAILED") throw cause;
        failures.push(cause);
      }
    }
  }
  throw mostCommon(failures);
}

/** The real cause repeats in every attempt. A failure that comes from trying too old a Python does not. */
function mostCommon(failures: FindingError[]): FindingError {
  const count = ({ findings }: FindingError) =>
    failures.filter((other) => other.findings[0]?.detail === findings[0]?.detail).length;
  return failures.reduce((best, failure) => (count(failure) >= count(best) ? failure : best));
}

function lockOf(packages: LockedPackage[], name: string, python: string): Lock {
  const top = topPackage({ packages }, name);
  if (top) top.marker = withOldestPython(top.marker, python);
  return makeLock("pip", packages);
}

/** The lock that a release and a date give. It installs nothing. */
export async function resolvePypi(request: ResolveRequest): Promise<Lock> {
  const { command, pin, sandbox, privateHosts } = request;
  const version = pin.version ?? command.spec.version ?? (await lookUpRelease(command.spec, privateHosts)).version;
  const folder = privateFolder();
  try {
    return await withUv(folder, sandbox, (uv) => resolveIn(folder, uv, request, version));
  } finally {
    removeFolder(folder);
  }
}
