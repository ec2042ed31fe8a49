// What the user must be told, since the imported server will differ from the one in the client.

import { existsSync } from "node:fs";
import type { FoundServer } from "../../clients/read.ts";
import type { Recognized } from "../../clients/recognize.ts";
import { type Finding, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { commandLine } from "../../launch/shell.ts";
import { plainSecretsIn } from "../servers/plain-secrets.ts";
import type { LocalManifest } from "../state/installed.ts";
import type { Pin } from "./pin.ts";
import { envReference } from "./stored-values.ts";

export function keyFindings({ manifest: { name }, otherKeys, envFile }: FoundServer): Finding[] {
  const ignored = warning("IMPORT_KEY_IGNORED", {
    what: `${quoted(name)} loses ${listed(otherKeys.map(quoted))}`,
    why: "Only its client acts on that.",
    fix: "If you need it, set it on the hub's entry in the client, or leave this server there.",
  });
  const copied = warning("IMPORT_DIFFERS", {
    what: `The values of ${quoted(name)} in ${envFile} are copied`,
    why: "They are stored privately, and a later change to that file does not reach the server.",
    fix: `To change one: ${commandLine("config", name, "--set", "NAME=…")}`,
  });
  return [...(otherKeys.length > 0 ? [ignored] : []), ...(envFile ? [copied] : [])];
}

/** Only a variable or a header can be kept in the keychain. */
export function secretArgumentFindings(name: string, launch: { args?: string[]; url?: string }): Finding[] {
  if (plainSecretsIn([launch.url ?? "", ...(launch.args ?? [])]).length === 0) return [];
  return [
    warning("IMPORT_DIFFERS", {
      what: `${quoted(name)} has a secret in its ${launch.url ? "address" : "arguments"}, which cannot go to the keychain`,
      why: "It is kept in a file that only you can read.",
      fix: "If the server also takes it in a variable or a header, give it that way.",
    }),
  ];
}

export function folderFindings({ name, stdio }: LocalManifest): Finding[] {
  if (!stdio?.cwd || existsSync(stdio.cwd)) return [];
  const what = `${quoted(name)} starts in ${stdio.cwd}, which does not exist`;
  const fix = 'Make the folder, or correct "cwd" and import it again.';
  return [warning("SERVER_RUNTIME_MISSING", { what, why: "It cannot start until it does.", fix })];
}

/** A stored reference has no default, so the choice between the variable and its default is made now. */
export function defaultFindings({ manifest: { name, credentials = [] } }: FoundServer): Finding[] {
  const unset = credentials.filter((one) => (one.default || one.required === false) && !process.env[one.env_var]);
  const [first] = unset;
  if (!first) return [];
  return [
    warning("IMPORT_DIFFERS", {
      what: `${quoted(name)} no longer reads ${listed(unset.map(({ env_var }) => env_var))} from your environment`,
      why: "It is optional and not set now, so its default is kept.",
      fix: `To read it: ${commandLine("config", name, "--set", `NAME=${envReference(first.env_var)}`)}`,
    }),
  ];
}

/** How the pinned entry differs from what the config ran. */
export function entryFindings(name: string, { entry, differences }: Pin, { package: spec }: Recognized): Finding[] {
  const fix = "If you do not want that, import it with --as-is.";
  const findings = differences.map((difference) =>
    warning("IMPORT_DIFFERS", { what: `The entry of ${quoted(name)} ${difference}`, why: "Your config did not.", fix }),
  );
  const version = entry?.package?.version;
  if (!spec?.version || !version || version === spec.version) return findings;
  const what = `${quoted(name)} changes from ${spec.name} ${spec.version} to ${version}`;
  return [
    warning("IMPORT_VERSION_CHANGED", { what, why: "That is the release that the registry checked.", fix }),
    ...findings,
  ];
}

export const notPinned = (name: string, { entry }: Recognized, reason: string): Finding =>
  warning("IMPORT_NOT_PINNED", {
    what: `${quoted(name)} is kept as you wrote it${entry ? `, although it is listed as ${quoted(entry.name)}` : ""}`,
    why: `It is not pinned, since ${reason}.`,
    fix: entry
      ? `See what the entry takes: ${commandLine("info", entry.name)}`
      : "Change that if you can, and import it again.",
  });

/** Variables that tell a server which account, cluster or key to use. */
const AMBIENT_VARIABLE =
  /^(AWS_\w+|KUBECONFIG|SSH_AUTH_SOCK|GOOGLE_(APPLICATION_CREDENTIALS|CLOUD_PROJECT)|CLOUDSDK_\w+|AZURE_\w+|G(H|ITHUB)_TOKEN|VAULT_\w+|PG(HOST|USER|PASSWORD|DATABASE)|DATABASE_URL|VIRTUAL_ENV|PYTHONPATH|JAVA_HOME|(WAYLAND_)?DISPLAY)$/;

export const howToPass = (name: string, variable: string): string =>
  commandLine("config", name, "--set", `${variable}=${envReference(variable)}`);

/** Most clients give a server their whole environment, and hive-mcp does not. */
export function inheritedFindings(manifests: LocalManifest[]): Finding[] {
  const lacks = ({ stdio, credentials }: LocalManifest, variable: string) =>
    stdio && !Object.hasOwn(stdio.env ?? {}, variable) && !credentials?.some(({ env_var }) => env_var === variable);
  const lost = Object.keys(process.env)
    .filter((variable) => AMBIENT_VARIABLE.test(variable) && manifests.some((manifest) => lacks(manifest, variable)))
    .sort();
  const [first] = lost;
  if (!first) return [];
  const names = manifests
    .filter((manifest) => lost.some((variable) => lacks(manifest, variable)))
    .map(({ name }) => name);
  return [
    warning("IMPORT_VARIABLE_NOT_PASSED", {
      what: `${listed(names.map(quoted))} will not get ${listed(lost)} from your environment`,
      why: "A client may pass on all of its variables. hive-mcp passes only a server's own, and basic ones such as PATH.",
      fix: `For each that a server relies on: ${howToPass(names.length === 1 ? (names[0] ?? "") : "NAME", first)}`,
    }),
  ];
}
