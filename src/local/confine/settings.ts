// The paths and hosts that a user's own values and arguments name.
import { existsSync } from "node:fs";
import { formatHost, hostsInValue } from "../../formats/host-pattern.ts";
import { pathPlaceholders } from "../../launch/permissions.ts";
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

export const pathsInArguments = ({ args = [], project }: InstalledServer): string[] =>
  pathsAmong(args.map((arg) => withoutFlag(resolveValue(arg, project) ?? "")));

export const pathsInValues = ({ values }: InstalledServer): string[] => pathsAmong(Object.values(values));

/** An imported server has been working. It keeps its files, and the paths and URLs that its entry knows nothing of. */
export function choicesForImport(entry: LocalManifest, env: Record<string, string>, args: string[]) {
  if (!entry.permissions) return undefined;
  const { hosts, files } = entry.permissions;
  const declared = JSON.stringify([hosts, files, pathPlaceholders(entry)]);
  const values = Object.entries(env).flatMap(([name, value]) => (declared.includes(`{${name}}`) ? [] : value));
  const urls = [...values, ...args.map(withoutFlag)].filter((text) => /^[a-z][\w+.-]*:\/\//i.test(text));
  const paths = [...pathsAmong(values), ...namedAfter(entry)].filter((path) => existsSync(path) && !isOutOfReach(path));
  return changedChoices(undefined, {
    allowHost: hosts === "any" ? [] : urls.flatMap(hostsInValue).map(formatHost),
    allowPath: files === "any" ? [] : paths,
  });
}
