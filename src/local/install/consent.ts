import { error, FindingError } from "../../findings/finding.ts";
import { listed, oneLine, quoted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { isRequired } from "../../launch/credentials.ts";
import { needsOf, stepsByHand } from "../../launch/needs.ts";
import { commandLine } from "../../launch/shell.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { registryHealth, shownLaunch, tierOf } from "../servers/summary.ts";
import { statePath } from "../state/home.ts";
import { appendLog } from "../state/log.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";
import type { Consent, Dialogue } from "./dialogue.ts";

/** What the user should know before anything runs. */
export function introduction(server: InstalledServer): string {
  const { name, manifest, transport, values, overrides } = server;
  const exported = Object.keys(values).filter((variable) => getOwnProperty(overrides.env, variable) === undefined);
  const optional = (manifest.credentials ?? [])
    .filter((one) => !isRequired(one) && server.allowedEnv.includes(one.env_var))
    .map(({ env_var }) => env_var)
    .filter((variable) => getOwnProperty(values, variable) === undefined);
  const needs = needsOf(manifest);
  return [
    oneLine(`${name} ${manifest.version} (${tierOf(server)}): ${manifest.description}`),
    `  ${manifest[transport]?.command ? "Runs:  " : "Calls: "} ${shownLaunch(server)}`,
    `  Health: ${registryHealth(manifest)}`,
    `  Setup:  ${needs.label}`,
    ...[...stepsByHand(needs), ...(manifest.prerequisites ?? [])].map((need) => `  Needs:  ${oneLine(need)}`),
    ...(exported.length > 0 ? [`  Gets:   ${listed(exported)} from your environment`] : []),
    ...(optional.length > 0 ? [`  Reads:  ${listed(optional)} from your environment, when exported`] : []),
    ...(manifest.untrusted_output
      ? ["  Note:   it returns third parties' text, which an agent must treat as data"]
      : []),
  ].join("\n");
}

function declined(name: string, question: string, retry: string[]): FindingError {
  appendLog({ event: "decline", server: name, question });
  const what = `${quoted(name)} was not installed`;
  return new FindingError(error("MCP_INSTALL_FAILED", { what, why: "You said no.", fix: commandLine(...retry) }));
}

/** Warns, on the first install only, that a server runs someone else's code. */
export async function warnThatServersRunCode(
  name: string,
  retry: string[],
  { yes }: Consent,
  dialogue: Dialogue,
): Promise<void> {
  const path = statePath("notices.json");
  const notices = readVersionedFile<{ runs_code?: boolean }>(path);
  if (notices?.runs_code) return;
  dialogue.say(
    "Warning: registry servers run code on your machine, with your permissions unless they are confined. Install only those you trust.",
  );
  if (!yes && (await dialogue.confirm?.("Go on?", true)) === false) throw declined(name, "runs_code", retry);
  writeVersionedFile(path, { ...notices, runs_code: true });
}

export async function confirmSensitive(name: string, retry: string[], consent: Consent, dialogue: Dialogue) {
  const what = `${quoted(name)} is security-sensitive`;
  const why = "It can change files or cloud resources, run commands, fetch any URL, read secrets or keep your data.";
  if (!consent.acceptSensitive) {
    if (!dialogue.confirm)
      throw new FindingError(
        error("SERVER_SENSITIVE", { what, why, fix: commandLine(...retry, "--accept-sensitive") }),
      );
    dialogue.say(`${what}. ${why}`);
    if (!(await dialogue.confirm(`Install ${name} anyway?`, false))) throw declined(name, "sensitive", retry);
  }
  appendLog({ event: "confirm", server: name, question: "sensitive", by: consent.acceptSensitive ? "flag" : "prompt" });
}
