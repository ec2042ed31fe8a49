import { randomBytes } from "node:crypto";
import { usageError } from "../../findings/finding.ts";
import { listed, printable, quoted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import { NETWORK_SETTINGS } from "../../process/environment.ts";
import { hasReference, keychainReference } from "../servers/references.ts";
import { isSecretVariable, rememberSecret } from "../servers/secrets.ts";
import { type InstalledServer, reconfigured } from "../servers/servers.ts";
import { fileNameOf } from "../state/home.ts";
import { installedPath, type Overrides } from "../state/installed.ts";
import { askKeychain, keychainError } from "./keychain.ts";

/** A secret whose value, and not a reference, is in a server's overrides. */
export interface PlainSecret {
  server: InstalledServer;
  part: keyof Overrides;
  key: string;
  value: string;
}

/** Hive gives a server's variables to the hub that starts it too, and a reference in one of these would break that hub. */
const READ_BY_HUB = /^(PATH|HOME|TMPDIR|LANG|TZ|NODE_(OPTIONS|PATH)|HIVE_HOME|XDG_\w+|DBUS_\w+)$/i;

/** A value that a project's file shows to everyone is not among them. */
export function plainSecretsOf(server: InstalledServer): PlainSecret[] {
  const { set, headers } = server.agreement?.definition ?? {};
  const isSecretEnv = (key: string) =>
    isSecretVariable(server, key) && !READ_BY_HUB.test(key) && !NETWORK_SETTINGS.test(key);
  return (["env", "headers"] as const).flatMap((part) =>
    Object.entries(server.overrides[part])
      .filter(
        ([key, value]) => typeof value === "string" && value !== getOwnProperty(part === "env" ? set : headers, key),
      )
      .filter(([key, value]) => value !== "" && !hasReference(value) && (part === "headers" || isSecretEnv(key)))
      .map(([key, value]) => ({ server, part, key, value })),
  );
}

/** It goes to stderr, so that every command which stores a secret says where, with `--json` too. */
export const tell = (line: string): void => void process.stderr.write(`${printable(line)}\n`);

function tellWhere(secrets: PlainSecret[], place: string): void {
  for (const server of new Set(secrets.map(({ server }) => server))) {
    const keys = secrets.filter((secret) => secret.server === server).map(({ key }) => key);
    tell(`${listed(keys)} of ${quoted(server.name)} ${keys.length > 1 ? "are" : "is"} kept in ${place}.`);
  }
}

function prefersFile(): boolean {
  const choice = process.env.HIVE_MCP_SECRETS || "keychain";
  if (choice === "keychain" || choice === "file") return choice === "file";
  throw usageError(`HIVE_MCP_SECRETS is ${quoted(choice)}`, 'Set it to "keychain" or "file".');
}

/**
 * Puts secrets in the keychain, and changes each one's server in place to refer to it there. Where there is no keychain
 * they stay as they are, unless it `isRequired`. Gives the function that says where they went.
 */
export async function moveToKeychain(secrets: PlainSecret[], isRequired: boolean): Promise<() => void> {
  const inFile = (reason: string) => () =>
    tellWhere(secrets, `${installedPath(secrets[0]?.server.project)}, a file that only you can read, since ${reason}`);
  if (!isRequired && prefersFile()) return inFile("HIVE_MCP_SECRETS asks for that");

  // Each value gets a new account, so the old one holds until the file is written, and no project's file can guess one.
  const named = secrets.map((secret) => {
    const account = `${fileNameOf(secret.server.name)}/${fileNameOf(secret.key)}/${randomBytes(12).toString("hex")}`;
    return { ...secret, account };
  });
  const reply = await askKeychain({ write: Object.fromEntries(named.map(({ account, value }) => [account, value])) });
  if ("failure" in reply) {
    if (reply.failure === "absent" && !isRequired) return inFile("no keychain was found");
    const otherWay = isRequired ? "" : "Or set HIVE_MCP_SECRETS=file to keep secrets in a private file.";
    throw keychainError(reply, "No secret was stored, and nothing was changed.", otherWay);
  }
  for (const { server, part, key, value, account } of named) {
    const reference = keychainReference(account);
    rememberSecret(reference, value);
    const overrides = { ...server.overrides, [part]: { ...server.overrides[part], [key]: reference } };
    Object.assign(server, reconfigured(server, { overrides }));
  }
  return () => tellWhere(secrets, "the system's keychain");
}
