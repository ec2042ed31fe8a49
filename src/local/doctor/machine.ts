import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import which from "which";
import { softwareProviding } from "../../ecosystems/adapters.ts";
import { error, type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { commandLine, shellLine } from "../../launch/shell.ts";
import { type InstalledServer, launchOf } from "../servers/servers.ts";
import { absentFolders, unsetCredentials } from "../servers/settings.ts";
import { systemFindings } from "../servers/status.ts";
import { statePath } from "../state/home.ts";
import { type Check, judged, skipped } from "./check.ts";

export function checkRuntime(server: InstalledServer): Check {
  const { name, manifest, transport } = server;
  if (!manifest[transport]?.command) return skipped("nothing is started on this machine");
  const { command = "", cwd, env } = launchOf(server).process ?? {};
  const missing = (what: string, remedy: string) =>
    error("SERVER_RUNTIME_MISSING", {
      what,
      why: `${quoted(name)} cannot be started without it.`,
      fix: `${remedy}, then run: ${commandLine("doctor", name)}`,
    });
  if (cwd && !existsSync(cwd)) return judged("", [missing(`The folder ${cwd} does not exist`, "Put it back")]);
  const program = /[/\\]/.test(command) ? resolve(cwd ?? "", command) : command;
  const found = which.sync(program, { nothrow: true, path: env?.PATH });
  const remedy = `Install ${softwareProviding(command) ?? "it"} and put it on the PATH`;
  const absent = found ? [] : [missing(`The program ${quoted(command)} was not found`, remedy)];
  return judged(found ?? "", [...systemFindings(manifest), ...absent]);
}

export function checkCredentials(server: InstalledServer): Check {
  const { manifest, values } = server;
  const given = (manifest.credentials ?? []).filter(({ env_var }) => getOwnProperty(values, env_var));
  return judged(given.length > 0 ? `${listed(given.map(({ env_var }) => env_var))} set` : "none needed", [
    ...unsetCredentials(server, "error"),
    ...absentFolders(server),
  ]);
}

/** Windows has no such modes: there the user's profile folder keeps them private. */
export function privacyFindings(): Finding[] {
  if (process.platform === "win32") return [];
  return [statePath("installed.json"), statePath("index_tokens.json")]
    .filter((path) => (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077)
    .map((path) =>
      warning("STATE_NOT_PRIVATE", {
        file: shownPath(path),
        what: "Other users can read the file",
        why: "It holds your credentials.",
        fix: shellLine(["chmod", "600", path]),
      }),
    );
}
