// Which paths a server's entry, its project and its user give it.
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { isAbsolute, join, relative } from "node:path";
import { isUnder, type ResolvedPermissions } from "../../launch/permissions.ts";
import { SYSTEM_PATHS } from "../../process/mounts.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { absolutePath, hiveHome } from "../state/home.ts";
import { choicesOf } from "./choices.ts";
import { holdsHome, realPathOf } from "./files.ts";
import { pathsInArguments } from "./settings.ts";

const SHARED_FOLDERS = ["/tmp", "/var/tmp", "/etc", "/usr", "/var", "/run", "/opt", "/mnt", "/media"];

const realOrSame = (path: string): string => realPathOf(path) ?? path;

/** Whether a folder is in a hidden one of the home, such as `~/.cursor`, and in no checkout there. */
function holdsSettings(folder: string): boolean {
  const home = realOrSame(homedir());
  const [top = "", ...names] = relative(home, folder).split("/");
  if (!isUnder(folder, [home]) || !top.startsWith(".") || isUnder(folder, [realOrSame(hiveHome())])) return false;
  return !names.some((_name, index) => existsSync(join(home, top, ...names.slice(0, index + 1), ".git")));
}

/** A client may start the hub anywhere, and so may a user who runs `doctor`. Only some folders can be meant as work. */
function mayBeProject(path: string): boolean {
  const folder = realOrSame(path);
  const isSystems = [...SHARED_FOLDERS, tmpdir()].includes(folder) || isUnder(folder, SYSTEM_PATHS);
  return !holdsHome(folder) && !isSystems && !holdsSettings(folder);
}

/** A link in a project can change with any pull, after the user has agreed to the path. */
export function isLinkInProject(path: string, project: string | undefined): boolean {
  if (!project || !isUnder(path, [project]) || !existsSync(path)) return false;
  return realOrSame(path) !== join(realOrSame(project), relative(project, path));
}

export function permittedPaths(server: InstalledServer, files: ResolvedPermissions["files"], cwd: string): string[] {
  if (files === "any") return ["/"];
  const { project, confinement } = server;
  const declared = files.flatMap((pattern) => {
    if (pattern === "project" && project) return holdsHome(project) ? [] : project;
    const path = absolutePath(pattern === "project" ? "." : pattern, cwd);
    // A relative path, such as a default of `.`, leads wherever the hub happens to run.
    return isAbsolute(pattern) || /^~(\/|$)/.test(pattern) || mayBeProject(path) ? path : [];
  });
  const paths = [...declared, ...pathsInArguments(server), ...choicesOf(server).allow_paths];
  const direct = paths.filter((path) => confinement?.allow_paths?.includes(path) || !isLinkInProject(path, project));
  const targets = direct.map(realOrSame);
  return paths.filter((path) => isUnder(realOrSame(path), targets));
}
