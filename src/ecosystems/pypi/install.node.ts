import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { error, FindingError } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import type { Lock, LockedPackage } from "../../formats/types.ts";
import type { Installed, InstallRequest } from "../installed.ts";
import { digestMismatch, noProgram, unavailable, wrongPackageFile } from "../installer.node.ts";
import { formatPackageSpec, parsePackageSpec } from "../package-spec.ts";
import { lookUpRelease } from "../release.node.ts";
import { projectName } from "./adapter.ts";
import { neededPartOf } from "./check-tree.node.ts";
import { oldestPythonIn, requestedPython, requirementsText, topPackage } from "./requirements.ts";
import { resolveIn } from "./resolve.node.ts";
import { type Uv, withUv } from "./uv.node.ts";

const IS_WINDOWS = process.platform === "win32";

/** Installs the lock's tree. With no lock, it first makes one from the date. Only wheels are used, so no code runs. */
export async function installPypi(request: InstallRequest): Promise<Installed> {
  if (request.file) return installWheel(request.file, request);
  const { command, pin, folder, sandbox, privateHosts } = request;
  const { name } = command.spec;
  const { version, digest } =
    pin.version && pin.digest
      ? { version: pin.version, digest: pin.digest }
      : await lookUpRelease({ ...command.spec, version: pin.version }, privateHosts);
  const release = formatPackageSpec({ ...command.spec, version });

  return withUv(folder, sandbox, async (uv) => {
    const lock = request.lock ?? (await resolveIn(folder, uv, request, version));
    const top = topPackage(lock, name);
    if (!top?.digests.includes(digest)) throw digestMismatch(release, digest, top?.digests[0] ?? "of no file");
    await createVenv(uv, release, pythonFor(requestedPython(command), oldestPythonIn(top.marker)));
    requirePlainNames(lock);
    await installLock(
      uv,
      release,
      request.isLockUnchecked ? await neededPartOf(lock, release, uv, folder) : lock,
      folder,
    );
    return {
      package: { ecosystem: "pip", name, version, digest, resolved_at: pin.resolved_at },
      lock,
      program: installedProgram(request, release, top),
    };
  });
}

/** Installs an unpublished wheel, with the dependencies that its users would get today. */
async function installWheel(file: string, request: InstallRequest): Promise<Installed> {
  const { command, pin, folder, sandbox } = request;
  const { name, extras = "" } = command.spec;
  const wheel = basename(file);
  const [, project = "", version = ""] = /^([\w.]+)-([^-]+)-.+\.whl$/.exec(wheel) ?? [];
  if (projectName(project) !== projectName(name)) throw wrongPackageFile(file, `is not a wheel of ${name}`, "uv build");
  const bytes = readFileSync(file);
  writeFileSync(join(folder, wheel), bytes);
  await withUv(folder, sandbox, async (uv) => {
    await createVenv(uv, wheel, pythonFor(requestedPython(command)));
    await uv(wheel, ["pip", "install", "--python", "venv", "--only-binary", ":all:", `./${wheel}${extras}`]);
  });
  const digest = `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  return {
    package: { ecosystem: "pip", name, version, digest, resolved_at: pin.resolved_at },
    program: installedProgram(request, wheel, {}),
  };
}

/** A Python that both the launch and the lock allow, as uv's `--python` takes it. */
function pythonFor(requested: string | undefined, oldestInLock = "3.8"): string {
  if (!requested) return `>=${oldestInLock}`;
  return requested.startsWith(">=") ? `${requested},>=${oldestInLock}` : requested;
}

/** As under uvx, uv looks for that Python on the machine, and otherwise downloads it. */
async function createVenv(uv: Uv, release: string, python: string): Promise<void> {
  await uv(release, ["venv", "--no-project", "--relocatable", "--python", python, "venv"]).catch((cause) => {
    if (!(cause instanceof FindingError)) throw cause;
    throw unavailable(
      `${release} needs Python ${python}, and uv could not find or download it`,
      cause.findings[0]?.detail,
      `Install that Python, for example with \`uv python install "${python}"\`, then try again.`,
    );
  });
}

/** In a requirements file, a name such as `-e` or `x.whl` would be read as an option or as a local file. */
function requirePlainNames(lock: Lock): void {
  const misread = lock.packages.find(({ name, version }) => !parsePackageSpec("pip", `${name}==${version}`));
  if (misread) throw notAvailable(misread);
}

/** No date is passed, so this also works on a mirror that has no upload times. A yanked file still installs. */
async function installLock(uv: Uv, release: string, lock: Lock, folder: string): Promise<void> {
  writeFileSync(join(folder, "requirements.txt"), requirementsText(lock));
  const args = ["pip", "sync", "--python", "venv", "--only-binary", ":all:", "--require-hashes", "requirements.txt"];
  await uv(release, args).catch((cause) => {
    const [finding] = cause instanceof FindingError ? cause.findings : [];
    throw (finding?.code === "INSTALL_FAILED" && failureOfPackage(lock, finding.detail ?? "")) || cause;
  });
}

/** uv reports in prose only. This looks for the locked releases and digests in it, and not at its wording. */
function failureOfPackage({ packages }: Lock, output: string): FindingError | undefined {
  const digests = output.match(/sha256:[0-9a-f]{64}/g) ?? [];
  const replaced = packages.find((locked) => digests.some((digest) => locked.digests.includes(digest)));
  const served = digests.find((digest) => !replaced?.digests.includes(digest));
  if (replaced && served) return digestMismatch(releaseOf(replaced), replaced.digests[0] ?? "", served);
  // uv writes a marker in braces after the name.
  const words = new Set(output.replace(/\{[^{}]*\}/g, "").split(/[\s`,]+/));
  const missing = packages.find((locked) => words.has(releaseOf(locked)));
  return missing && notAvailable(missing, output);
}

const releaseOf = ({ name, version }: LockedPackage): string => `${name}==${version}`;

const notAvailable = (locked: LockedPackage, detail?: string): FindingError =>
  new FindingError(
    error("INSTALL_FAILED", {
      what: `The package index has no recorded file of ${releaseOf(locked)} for this machine`,
      why: "It is part of the tree that was checked, and no other version is installed in its place.",
      detail,
      fix: "If you use a mirror, check that it has this version. Otherwise tell the entry's maintainer.",
    }),
  );

function installedProgram(
  { command, folder, takesOnlyProgram }: InstallRequest,
  release: string,
  top: Pick<LockedPackage, "marker">,
): string {
  const { name } = command.spec;
  const programs = programsOf(join(folder, "venv"), name);
  if (!programs)
    throw unavailable(
      `${release} is not locked for this machine`,
      `It is locked for: ${top.marker}`,
      "Use a system for which all of its dependencies have wheels.",
    );
  const executable = command.executable ?? ((takesOnlyProgram && programs.length === 1 && programs[0]) || name);
  if (programs.includes(executable))
    return IS_WINDOWS ? join("venv", "Scripts", `${executable}.exe`) : join("venv", "bin", executable);
  const fix = programs.length
    ? `Launch it as \`uvx --from ${name} PROGRAM\`, with ${listed(programs, "or")}.`
    : "Publish it with a console script.";
  throw noProgram(`${release} has no program called ${executable}`, fix);
}

/** The programs that the package itself installed, and not those of its dependencies or of Python. Undefined when it is not installed. */
function programsOf(venv: string, name: string): string[] | undefined {
  const versions = IS_WINDOWS ? [] : readdirSync(join(venv, "lib")).filter((item) => /^(python|pypy)/.test(item));
  const packages = join(venv, IS_WINDOWS ? "Lib" : "lib", ...versions.slice(0, 1), "site-packages");
  const isOwn = (item: string) => projectName(/^(.+)-[^-]+\.dist-info$/.exec(item)?.[1] ?? "") === projectName(name);
  const info = readdirSync(packages).find(isOwn);
  if (!info) return undefined;
  const record = readFileSync(join(packages, info, "RECORD"), "utf8");
  return [...record.matchAll(/^(?:\.\.\/)+(?:bin|Scripts)\/([^,/]+?)(?:\.exe)?,/gm)].map(([, program = ""]) => program);
}
