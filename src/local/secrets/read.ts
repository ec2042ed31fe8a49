import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { type SecretReference, secretReferencesIn } from "../servers/references.ts";
import { rememberSecret } from "../servers/secrets.ts";
import { type InstalledServer, storedTexts } from "../servers/servers.ts";
import { askKeychain, keychainError } from "./keychain.ts";

/** Each secret, by the reference that stands for it. */
export type ReadSecrets = ReadonlyMap<string, string>;

/** The command that gives a new value to the setting that has this reference. */
function setAgain({ name, overrides }: InstalledServer, { text }: SecretReference): string {
  const keyIn = (values: Record<string, string>) => Object.keys(values).find((key) => values[key] === text);
  const header = keyIn(overrides.headers);
  const flag = header ? ["--secret-header", header] : ["--secret", keyIn(overrides.env) ?? "…"];
  return commandLine("config", name, ...flag);
}

/** Throws a `FindingError` when the keychain is locked, or has lost one of them. */
export async function readFromKeychain(server: InstalledServer): Promise<Map<string, string>> {
  const references = storedTexts(server).flatMap((text) => secretReferencesIn(text, "keychain"));
  const [first] = references;
  if (!first) return new Map();
  const why = `It holds a secret of ${quoted(server.name)}.`;
  const reply = await askKeychain({ read: references.map(({ target }) => target) });
  if ("failure" in reply) throw keychainError(reply, why, `Or give the value again: ${setAgain(server, first)}`);
  return new Map(
    references.map((reference, index) => {
      const value = reply.values[index];
      if (typeof value === "string") return [reference.text, value];
      throw new FindingError(
        error("MCP_AUTH_MISSING", {
          what: `A secret of ${quoted(server.name)} is not in the system's keychain`,
          why: "It was deleted there, or stored on another machine.",
          fix: setAgain(server, reference),
        }),
      );
    }),
  );
}

/** Reads what a server needs from the keychain and from commands. Call it only when the server is about to start. */
export async function readSecrets(server: InstalledServer): Promise<ReadSecrets> {
  const secrets = await readFromKeychain(server);
  // One at a time, so that a password manager asks to be unlocked only once.
  for (const { text, target } of storedTexts(server).flatMap((stored) => secretReferencesIn(stored, "cmd"))) {
    const { readFromCommand } = await import("./command.ts");
    if (!secrets.has(text)) secrets.set(text, await readFromCommand(target, server));
  }
  for (const [reference, value] of secrets) rememberSecret(reference, value);
  return secrets;
}
