import { existsSync, readdirSync } from "node:fs";
import { type Finding, warning } from "../../findings/finding.ts";
import { oneLine, quoted } from "../../findings/text.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { absolutePath } from "../state/home.ts";
import { type ConfinementOptions, changesConfinement, choicesOf } from "./choices.ts";
import { realPathOf } from "./files.ts";
import { ownFoldersOf } from "./own-folders.ts";
import { isLinkInProject } from "./permitted-paths.ts";
import { pathsInArguments, pathsInValues } from "./settings.ts";
import { confinementOf, describeConfinement } from "./status.ts";

/** A link may lead anywhere, so the user is shown where. */
function shownWithTarget(path: string, { project }: InstalledServer): string {
  const real = realPathOf(path) ?? path;
  const note = isLinkInProject(path, project) ? ", which is followed only if that is permitted too" : "";
  return real === path ? path : `${path} (a link to ${real}${note})`;
}

/** For the consent to a project's server: whether it is confined, and what the file permits it beyond its entry. */
export async function reachRows(server: InstalledServer): Promise<string[]> {
  const confinement = await confinementOf(server);
  const { allow_hosts = [] } = server.agreement?.definition ?? {};
  const named = confinement?.confined ? [...pathsInArguments(server), ...pathsInValues(server)] : [];
  const links = named.filter((path) => shownWithTarget(path, server) !== path);
  return [
    ...(confinement ? [`  Note:   it is ${describeConfinement(confinement)}`] : []),
    ...allow_hosts.map((host) => `  Allow:  the host ${oneLine(host)}`),
    ...[...choicesOf(server).allow_paths, ...links].map(
      (path) => `  Allow:  the files in ${oneLine(shownWithTarget(path, server))}`,
    ),
  ];
}

/** What the user should know after a change to a server's confinement. */
export async function choiceFindings(server: InstalledServer, options: ConfinementOptions): Promise<Finding[]> {
  const confinement = changesConfinement(options) && server.kind !== "damaged" && (await confinementOf(server));
  if (confinement === false || (server.project && !server.agreement)) return [];
  const name = quoted(server.name);
  if (confinement?.confined)
    return (options.allowPath ?? [])
      .map((path) => absolutePath(path))
      .filter((path) => !existsSync(path))
      .map((path) =>
        warning("SERVER_RUNTIME_MISSING", {
          what: `${path} does not exist`,
          why: `If ${name} makes a folder there, you see it only once the server has stopped. A file stays with its own data.`,
          fix: "Make the folder, or correct the path.",
        }),
      );
  const { home } = ownFoldersOf(server);
  const hasSaved = options.confine === false && existsSync(home) && readdirSync(home).length > 0;
  const uses = hasSaved
    ? ` It now uses your home. What it saved in ${home} is copied there at its next start, unless a file of yours is in the way.`
    : "";
  return [
    warning("SERVER_NOT_CONFINED", {
      what: `${name} is ${confinement ? describeConfinement(confinement) : "remote, and so not confined"}`,
      why: confinement ? `It runs with all of your permissions.${uses}` : "Nothing of it runs on this machine.",
      fix: confinement?.fix ?? "Nothing needs to be allowed for it.",
    }),
  ];
}
