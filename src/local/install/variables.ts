import { error, type Finding, FindingError, warning } from "../../findings/finding.ts";
import { listed, oneLine, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { type InstalledServer, variablesNotAllowed } from "../servers/servers.ts";
import { appendLog } from "../state/log.ts";
import type { Dialogue } from "./dialogue.ts";

const allowFlags = (variables: string[]): string[] => variables.flatMap((variable) => ["--allow-env", variable]);

/** Asks about each exported variable that a release would read for the first time. Gives those that the user allows. */
export async function askForVariables(server: InstalledServer, retry: string[], dialogue: Dialogue): Promise<string[]> {
  const { name, manifest, version } = server;
  const exported = variablesNotAllowed(server, manifest).filter((variable) => process.env[variable]);
  if (exported.length > 0 && !dialogue.confirm) {
    throw new FindingError(
      error("SERVER_NEEDS_CONSENT", {
        what: `${quoted(name)} ${version} wants ${listed(exported)} from your environment`,
        why: "You have not agreed to that, so nothing was changed. To go on without giving it, unset it for this command.",
        fix: commandLine(...retry, ...allowFlags(exported)),
      }),
    );
  }
  const allowed: string[] = [];
  for (const variable of exported) {
    const purpose = manifest.credentials?.find(({ env_var }) => env_var === variable)?.description;
    dialogue.say(oneLine(`${name} ${version} wants ${variable} from your environment. ${purpose ?? ""}`));
    const isAllowed = await dialogue.confirm?.(`Give ${name} your ${variable}?`, false);
    appendLog({ event: isAllowed ? "confirm" : "decline", server: name, question: "variable", variable });
    if (isAllowed) allowed.push(variable);
  }
  return allowed;
}

/** Tells the user of a release's new variables, which the server does not get even when they are exported. */
export function variablesLeftOut(server: InstalledServer): Finding[] {
  const variables = variablesNotAllowed(server, server.manifest);
  if (variables.length === 0) return [];
  return [
    warning("SERVER_NEEDS_CONSENT", {
      what: `${quoted(server.name)} can now use ${listed(variables)}`,
      why: "It gets no variable from your environment until you agree.",
      fix: `If you want that: ${commandLine("config", server.name, ...allowFlags(variables))}`,
    }),
  ];
}
