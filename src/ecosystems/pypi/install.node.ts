import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listed } from "../../findings/text.ts";
import { callersVariables } from "../../process/environment.ts";
import type { Installed, InstallRequest } from "../installed.ts";
import { digestMismatch, networkSettings, noProgram, realProgram, runInstaller } from "../installer.node.ts";
import { formatPackageSpec } from "../package-spec.ts";
import { lookUpRelease } from "../release.node.ts";
import { projectName } from "./adapter.ts";

const INDEX_SETTINGS = /^UV_(DEFAULT_INDEX|(EXTRA_)?INDEX(_\w+)?|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|HTTP_\w+)$/;
const IS_WINDOWS = process.platform === "win32";

/** With wheels alone, no code of the package runs as it is installed. uv itself refuses a dependency on a URL. */
export async function installPypi({ command, pin, folder, sandbox, privateHosts }: InstallRequest): Promise<Installed> {
  const uv = uvIn(folder, sandbox);
  const { name } = command.spec;
  const { version, digest } =
    pin.version && pin.digest
      ? { version: pin.version, digest: pin.digest }
      : await lookUpRelease({ ...command.spec, version: pin.version }, privateHosts);
  const release = formatPackageSpec({ ...command.spec, version });
  const python = command.flags.find((flag) => flag.name === "--python")?.value;
  const choice = ["--python", "venv", "--only-binary", ":all:", "--exclude-newer", pin.resolved_at];

  writeFileSync(join(folder, "requirements.in"), `${release}\n`);
  await uv(release, ["venv", "--no-project", "--relocatable", ...(python ? ["--python", python] : []), "venv"]);
  await uv(release, [
    "pip",
    "compile",
    ...choice,
    "--generate-hashes",
    "--no-header",
    "--no-annotate",
    "requirements.in",
    "-o",
    "requirements.txt",
  ]);
  const tree = requirementsIn(readFileSync(join(folder, "requirements.txt"), "utf8"));
  const digests = tree.find((one) => one.name === projectName(name))?.digests ?? [];
  if (!digests.includes(digest)) throw digestMismatch(release, digest, digests[0] ?? "of no file");
  await uv(release, ["pip", "sync", ...choice, "--require-hashes", "requirements.txt"]);

  const executable = command.executable ?? name;
  const programs = programsOf(join(folder, "venv"), name);
  if (!programs.includes(executable)) {
    const fix = programs.length
      ? `Launch it as \`uvx --from ${name} PROGRAM\`, with ${listed(programs, "or")}.`
      : "Publish it with a console script.";
    throw noProgram(`${release} has no program called ${executable}`, fix);
  }
  return {
    package: { ecosystem: "pip", name, version, digest, resolved_at: pin.resolved_at },
    dependencies: tree.map((one) => ({ ecosystem: "pip", name: one.name, version: one.version })),
    program: IS_WINDOWS ? join("venv", "Scripts", `${executable}.exe`) : join("venv", "bin", executable),
  };
}

function uvIn(cwd: string, sandbox: boolean | undefined): (subject: string, args: string[]) => Promise<string> {
  const program = realProgram(IS_WINDOWS ? "uv.exe" : "uv");
  const network = networkSettings();
  if (!sandbox) {
    const env = { ...network.env, ...callersVariables(/^(UV|XDG)_/) };
    return (subject, args) => runInstaller(subject, { command: program, args: ["--quiet", ...args], cwd, env });
  }
  // A Python that uv downloads must still be there when the server runs.
  const own = { UV_PYTHON_INSTALL_DIR: join(cwd, "python"), UV_LINK_MODE: "copy" };
  const env = { ...network.env, ...callersVariables(INDEX_SETTINGS), ...own };
  // conda's build of uv loads libraries from its prefix.
  const libraries = [join(dirname(program), "..", "lib")].filter((path) => existsSync(path));
  const box = { readOnly: [program, ...libraries, ...network.files], writable: [cwd], network: true };
  return (subject, args) => runInstaller(subject, { command: program, args: ["--quiet", ...args], cwd, env }, box);
}

function requirementsIn(text: string): { name: string; version: string; digests: string[] }[] {
  return [...text.replace(/\\\r?\n/g, " ").matchAll(/^([\w.-]+)==(\S+)(.*)/gm)].map(
    ([, name = "", version = "", rest = ""]) => ({
      name,
      version,
      digests: rest.match(/sha256:\w+/g) ?? [],
    }),
  );
}

/** The programs that the package itself installed, and not those of its dependencies or of Python. */
function programsOf(venv: string, name: string): string[] {
  const versions = IS_WINDOWS ? [] : readdirSync(join(venv, "lib")).filter((item) => /^(python|pypy)/.test(item));
  const packages = join(venv, IS_WINDOWS ? "Lib" : "lib", ...versions.slice(0, 1), "site-packages");
  const isOwn = (item: string) => projectName(/^(.+)-[^-]+\.dist-info$/.exec(item)?.[1] ?? "") === projectName(name);
  const info = readdirSync(packages).find(isOwn);
  const record = info ? readFileSync(join(packages, info, "RECORD"), "utf8") : "";
  return [...record.matchAll(/^(?:\.\.\/)+(?:bin|Scripts)\/([^,/]+?)(?:\.exe)?,/gm)].map(([, program = ""]) => program);
}
