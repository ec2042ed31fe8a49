// The paths and hosts that a user's own values and arguments name.
import { existsSync, readFileSync, statSync } from "node:fs";
import { formatHost, hostsInValue } from "../../formats/host-pattern.ts";
import { isUnder, pathPlaceholders } from "../../launch/permissions.ts";
import { NETWORK_SETTINGS } from "../../process/environment.ts";
import { resolveValue } from "../servers/references.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { absolutePath } from "../state/home.ts";
import type { LocalManifest } from "../state/installed.ts";
import { changedChoices } from "./choices.ts";
import { namedAfter } from "./earlier-files.ts";
import { holdsHome, isOutOfReach } from "./files.ts";

const withoutFlag = (arg: string): string => arg.replace(/^--?[\w-]+=/, "");

/** A value such as `/` is seldom meant as a folder, so neither that nor the home counts. */
const pathsAmong = (texts: (string | undefined)[]): string[] =>
  texts
    .flatMap((text) => (text && /^~?\/[^\0\n]+$/.test(text) ? absolutePath(text) : []))
    .filter((path) => !holdsHome(path));

/** Only a project's server has a working folder of its own, from which `.` and `./docs` lead. */
export function pathsInArguments({ args = [], project, agreement }: InstalledServer): string[] {
  const cwd = project && absolutePath(resolveValue(agreement?.definition.cwd ?? ".", project) ?? ".", project);
  const inProject = (text: string) => {
    const path = /^\.(\/|$)/.test(text) && absolutePath(text, cwd);
    return path && project && isUnder(path, [project]) ? path : text;
  };
  return pathsAmong(args.map((arg) => inProject(withoutFlag(resolveValue(arg, project) ?? ""))));
}

export const pathsInValues = ({ values }: InstalledServer): string[] => pathsAmong(Object.values(values));

/** The proxy settings that the guard applies for a server. */
export const PROXY_VARIABLE = /^(https?|no)_proxy$/i;

/** The authorities that the user has set for this server alone. A file that is anything else is not shown to it. */
export function certificatesInValues({ overrides }: InstalledServer, env: Record<string, string>): string[] {
  const names = Object.keys(overrides.env).filter((name) => NETWORK_SETTINGS.test(name));
  return pathsAmong(names.map((name) => env[name])).filter((path) => {
    const text = existsSync(path) && statSync(path).isFile() ? readFileSync(path, "latin1") : "";
    return text.includes("-----BEGIN CERTIFICATE-----") && !text.includes("PRIVATE KEY-----");
  });
}

/** An imported server has been working. It keeps its files, and the paths and URLs that its entry knows nothing of. */
export function choicesForImport(entry: LocalManifest, env: Record<string, string>, args: string[]) {
  if (!entry.permissions) return undefined;
  const { hosts, files } = entry.permissions;
  const declared = JSON.stringify([hosts, files, pathPlaceholders(entry)]);
  const values = Object.entries(env).flatMap(([name, value]) =>
    declared.includes(`{${name}}`) || PROXY_VARIABLE.test(name) ? [] : value,
  );
  const urls = [...values, ...args.map(withoutFlag)].filter((text) => /^[a-z][\w+.-]*:\/\//i.test(text));
  const paths = [...pathsAmong(values), ...namedAfter(entry)].filter((path) => existsSync(path) && !isOutOfReach(path));
  return changedChoices(undefined, {
    allowHost: hosts === "any" ? [] : urls.flatMap(hostsInValue).map(formatHost),
    allowPath: files === "any" ? [] : paths,
  });
}
