// A server that ran unconfined may have saved files in the user's home. No system says which, so this looks for evidence.
import { constants, cpSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { parseOrUndefined } from "../../formats/json-value.ts";
import { isUnder } from "../../launch/permissions.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { statePath } from "../state/home.ts";
import { packageFolder } from "../state/installation.ts";
import type { LocalManifest } from "../state/installed.ts";
import { isOutOfReach, realPathOf } from "./files.ts";
import { clearWayTo } from "./own-folders.ts";

/** Where programs keep their data, in the home folder. */
const PLACES = ["", ".config", ".config/configstore", ".local/share", ".local/state", ".cache"];

/** Other programs' keys and the desktop's folders. A server's code may name these without having written them. */
const NOT_A_SERVERS =
  /^\.?(config|configstore|local|cache|ssh|gnupg|aws|azure|gcloud|kube|docker|gh|git.*|npm.*|netrc|pgpass|pypirc|env|password-store|vault-token|claude.*|cursor|codex|gemini|Code|mozilla|chromium|google-chrome|Desktop|Documents|Downloads)$/;

const plainName = (name: string): string =>
  name
    .toLowerCase()
    .replace(/^\.|(-nodejs|\.(json|jsonl|db|sqlite3?|toml|ya?ml))$/g, "")
    .replaceAll("_", "-");

/** When the server was first installed. Each update gives it a new time, so the log is asked. */
function firstInstalledAt({ name, project, installedAt }: InstalledServer): number {
  const log = statePath("log.jsonl");
  const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n") : [];
  const events = lines.map((line) => parseOrUndefined(line) as Record<string, string> | undefined);
  const own = events.filter((event) => event?.server === name && event.project === project);
  const since = own.slice(own.findLastIndex((event) => event?.event === "remove") + 1);
  const logged = since.find((event) => event?.event === "install")?.at;
  // An install is logged when it is done, and the server has run by then.
  const hasBeenUpdated = since.some((event) => event?.event === "update");
  return logged && hasBeenUpdated ? Date.parse(logged) - 60_000 : Date.parse(installedAt);
}

/** The text of the package's own code, without its dependencies. */
function codeOf({ folder, manifest }: InstalledServer): string[] {
  const name = manifest.package?.name ?? manifest.name;
  const venv = join(packageFolder(folder), "venv", "lib");
  const modules = (existsSync(venv) ? readdirSync(venv) : []).map((python) =>
    join(venv, python, "site-packages", name.replace(/[-.]/g, "_")),
  );
  return [join(packageFolder(folder), "node_modules", name), ...modules].filter(existsSync).flatMap((root) =>
    readdirSync(root, { recursive: true, encoding: "utf8" })
      .filter((path) => /\.([cm]?js|py)$/.test(path) && !path.includes("node_modules/"))
      .filter((path) => statSync(join(root, path), { throwIfNoEntry: false })?.isFile())
      .map((path) => readFileSync(join(root, path), "latin1")),
  );
}

const pathsInHome = (): string[] =>
  PLACES.map((place) => join(homedir(), place))
    .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    .flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));

/** Straight in the home, a folder with no dot is one of the user's, such as a project or a clone of the server. */
const isUsersFolder = (path: string): boolean =>
  dirname(path) === homedir() &&
  !basename(path).startsWith(".") &&
  Boolean(statSync(path, { throwIfNoEntry: false })?.isDirectory());

/** What the home has under the name of an entry's package. A name such as `aws` would be another program's too. */
export function namedAfter({ name, package: pin }: Pick<LocalManifest, "name" | "package">): string[] {
  const packageName = plainName(basename(pin?.name ?? ""));
  const ownNames = [`${name}-mcp`, `mcp-${name}`, ...(/mcp.|.mcp|server-/.test(packageName) ? [packageName] : [])];
  return pathsInHome().filter((path) => ownNames.includes(plainName(basename(path))) && !isUsersFolder(path));
}

/** What is named after the server's package, and what its code names and was made since it was installed. */
function savedInHome(server: InstalledServer): string[] {
  const [since, code] = [firstInstalledAt(server), codeOf(server)];
  const isInCode = (name: string) => {
    const quotedName = new RegExp(`["'\`/]${name.replace(/[^\w-]/g, "\\$&")}["'\`/]`);
    return code.some((text) => quotedName.test(text));
  };
  const isSaved = (path: string) => {
    const isNew = (statSync(path, { throwIfNoEntry: false })?.birthtimeMs ?? 0) >= since;
    return isNew && !NOT_A_SERVERS.test(basename(path)) && !isUsersFolder(path) && isInCode(basename(path));
  };
  return [...new Set([...namedAfter(server.manifest), ...pathsInHome().filter(isSaved)])];
}

/** Copies them into the server's own home, and gives their paths. The originals stay. */
export function copyEarlierFiles(earlier: InstalledServer, home: string, permitted: string[]): string[] {
  const paths = savedInHome(earlier).filter((path) => !isUnder(path, permitted));
  const isNewer = (from: string, to: string) => {
    const real = realPathOf(from);
    const stats = real && !isOutOfReach(real) ? statSync(real) : undefined;
    clearWayTo(home, to);
    const copy = statSync(to, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return copy?.isDirectory() ?? true;
    return Boolean(stats?.isFile() && (!copy || (copy.isFile() && stats.mtimeMs > copy.mtimeMs)));
  };
  for (const path of paths)
    cpSync(realPathOf(path) ?? path, join(home, relative(homedir(), path)), {
      recursive: true,
      verbatimSymlinks: true,
      preserveTimestamps: true,
      mode: constants.COPYFILE_FICLONE,
      filter: isNewer,
    });
  return paths;
}
