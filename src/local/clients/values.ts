import { CONFIG_CLIENTS } from "../../clients/clients.ts";
import { osOf } from "../../clients/paths.ts";
import { type ServerConfig, serverConfig } from "../../clients/server-config.ts";
import { filterFields } from "../../clients/tool-filter.ts";
import { error, FindingError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { getOwnProperty, mapValues } from "../../formats/json-value.ts";
import type { Credential } from "../../formats/types.ts";
import { blocksOf, type Launchable } from "../../launch/blocks.ts";
import { isSecret, type Values } from "../../launch/credentials.ts";
import { hasRules } from "../../selection/rules.ts";
import { toolFilterOf } from "../../selection/tool-filter.ts";
import { launchThroughHub } from "../servers/hive-launch.ts";
import { hasReference, secretReferencesIn, variablesIn } from "../servers/references.ts";
import { secretsOf } from "../servers/secrets.ts";
import { type InstalledServer, storedTexts, withHeaders } from "../servers/servers.ts";
import { setCommand } from "../servers/settings.ts";
import { withdrawnLaunch } from "../servers/status.ts";
import { ruledServer } from "../servers/tool-rules.ts";
import { couldBeCommitted } from "../state/git.ts";
import type { ClientPlace } from "./records.ts";

/** The user's own variables and headers become secret credentials, so that they are placed as carefully. */
function overridesAsCredentials({ name, manifest, overrides, args }: InstalledServer): {
  launchable: Launchable;
  stored: Values;
} {
  const { env, headers } = overrides;
  const variableOf = (header: string) => `${name}_${header}`.toUpperCase().replace(/\W|^(?=\d)/g, "_");
  const stored = {
    ...env,
    ...Object.fromEntries(Object.entries(headers).map(([key, value]) => [variableOf(key), value])),
  };
  const declared = manifest.credentials ?? [];
  const added = Object.keys(stored)
    .filter((variable) => !declared.some(({ env_var }) => env_var === variable))
    .map((env_var): Credential => ({ id: env_var, env_var, description: "Your own setting" }));
  const blocks = blocksOf(manifest).map(([transport, block]) => [
    transport,
    {
      ...block,
      ...(args && block.command && { args: [...(block.args ?? []), ...args] }),
      env: { ...block.env, ...mapValues(env, (_, variable) => `{${variable}}`) },
      headers: withHeaders(
        block.headers ?? {},
        mapValues(headers, (_, header) => `{${variableOf(header)}}`),
      ),
    },
  ]);
  return { launchable: { ...manifest, ...Object.fromEntries(blocks), credentials: [...declared, ...added] }, stored };
}

function secretInSharedFile({ name }: InstalledServer, { client, scope, file }: ClientPlace, secrets: string) {
  const hub = "give the client `hive-mcp serve` as its server, which reads the secret from hive-mcp's own files";
  return new FindingError(
    error("CLIENT_SECRET_IN_PROJECT", {
      file,
      what: `${CONFIG_CLIENTS[client].label} would need ${secrets} of ${quoted(name)} written into this file`,
      why: `It is in ${scope === "project" ? "a project" : "a git repository"}, where a secret could be committed.`,
      fix: scope === "project" ? `Use --scope user, or ${hub}.` : `Keep the file out of git, or ${hub}.`,
    }),
  );
}

const missingValue = ({ name }: InstalledServer, { client }: ClientPlace, variable: string) =>
  new FindingError(
    error("CLIENT_VALUE_MISSING", {
      what: `${quoted(name)} has no value for ${variable}`,
      why: `${CONFIG_CLIENTS[client].label} needs it written into its config.`,
      fix: setCommand(["config", name], [variable]),
    }),
  );

function withdrawnConfig(server: InstalledServer, { client }: ClientPlace): ServerConfig {
  const launchable: Launchable = {
    name: server.name,
    transport: { supported: ["stdio"], default: "stdio" },
    stdio: withdrawnLaunch(server),
  };
  return serverConfig(launchable, { client, os: osOf(process.platform), transport: "stdio", values: {}, wanted: [] });
}

/** The client starts a hub for this server, and passes it the variables that are referred to. */
function configThroughHub(server: InstalledServer, { client }: ClientPlace): ServerConfig {
  const exported = Object.keys(server.values).filter(
    (name) => getOwnProperty(server.overrides.env, name) === undefined,
  );
  const wanted = [...new Set([...storedTexts(server).flatMap(variablesIn), ...exported])];
  const launchable: Launchable = {
    name: server.name,
    transport: { supported: ["stdio"], default: "stdio" },
    stdio: launchThroughHub(server),
    credentials: wanted.map((env_var) => ({ id: env_var, env_var, description: "Your own variable" })),
  };
  const build = (from: Launchable) =>
    serverConfig(from, { client, os: osOf(process.platform), transport: "stdio", values: {}, wanted });
  const config = build(launchable);
  // A client with no way to refer to a variable can only pass on its own environment.
  return config.credentials.some(({ delivery }) => delivery === "blank")
    ? build({ ...launchable, credentials: [] })
    : config;
}

/** A project's file is shared, so it refers to a variable for a secret, even if this user keeps that in the keychain. */
function needsHub(server: InstalledServer, { scope }: ClientPlace): boolean {
  const references = storedTexts(server).filter(hasReference);
  return references.some((text) => scope === "user" || secretReferencesIn(text, "keychain").length === 0);
}

/**
 * An installed server as one file should hold it. A secret is written only into a private file, and only when
 * the client could not get it otherwise: from its own store, or from the variable that the user keeps it in.
 */
function directConfig(server: InstalledServer, place: ClientPlace): ServerConfig {
  const { launchable, stored } = overridesAsCredentials(server);
  const known = { ...server.values, ...stored };
  const { prompts, variables } = CONFIG_CLIENTS[place.client];
  const build = (values: Values) =>
    serverConfig(launchable, {
      client: place.client,
      os: osOf(process.platform),
      transport: server.transport,
      values,
      wanted: Object.keys(known),
    });
  const isPrivate = place.scope === "user" && !couldBeCommitted(place.file);

  const referenced = build({}).credentials.filter(({ delivery }) => delivery !== "left_out");
  const written = referenced.flatMap(({ credential, delivery }) => {
    const value = getOwnProperty(delivery === "blank" ? known : stored, credential.env_var) ?? credential.default;
    const isAllowed = !isSecret(credential) || (isPrivate && !prompts);
    return value !== undefined && isAllowed && !variables?.pattern.test(value) ? [[credential.env_var, value]] : [];
  });
  const config = build(Object.fromEntries(written));

  const blanks = config.credentials.flatMap(({ credential, delivery }) =>
    delivery === "blank" ? credential.env_var : [],
  );
  const missing = blanks.find((variable) => getOwnProperty(known, variable) === undefined);
  if (missing) throw missingValue(server, place, missing);
  if (blanks.length > 0) throw secretInSharedFile(server, place, listed(blanks));
  if (!isPrivate && holdsSecret(server, config)) throw secretInSharedFile(server, place, "a secret");
  return config;
}

/**
 * An installed server's entry. Its tool rules are written in the client's own fields. If the client has none, or the user
 * has filled them in (`usersFields`), it starts a hub, which enforces the rules.
 */
export function configFor(server: InstalledServer, place: ClientPlace, usersFields: string[] = []): ServerConfig {
  if (server.withdrawn) return withdrawnConfig(server, place);
  if (needsHub(server, place)) return configThroughHub(server, place);
  if (!hasRules(server.rules)) return directConfig(server, place);
  const fields = filterFields(CONFIG_CLIENTS[place.client], toolFilterOf(ruledServer(server)));
  if (!fields || usersFields.some((field) => field in fields)) return configThroughHub(server, place);
  const config = directConfig(server, place);
  return { ...config, entry: { ...config.entry, ...fields } };
}

/** A user's own server may also have a secret written straight into its launch. */
export const holdsSecret = (server: InstalledServer, { credentials, entry }: ServerConfig): boolean =>
  credentials.some(({ credential, delivery }) => delivery === "written" && isSecret(credential)) ||
  (server.kind !== "registry" && secretsOf(server).some((secret) => JSON.stringify(entry).includes(secret)));
