import { getOwnProperty } from "../../formats/json-value.ts";
import { isRequired } from "../../launch/credentials.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { shellLine } from "../../launch/shell.ts";
import { shownAddress } from "../state/config.ts";
import { secretReferencesIn, variablesIn } from "./references.ts";
import { isSecretVariable, withoutSecrets } from "./secrets.ts";
import { type InstalledServer, isFromRegistry, launchOf } from "./servers.ts";

/** One value that a server is started or reached with. */
export interface Setting {
  /** `transport`, `command`, `url`, `env.NAME`, `headers.Name` and the like. */
  key: string;
  /** Null when it has none. A secret is hidden. */
  value: string | null;
  source: string;
}

const HIDDEN = "********";
const OVERRIDE = "your override (hive-mcp config)";

function credentialSource(server: InstalledServer, variable: string): string | undefined {
  const { manifest, overrides, values, agreement } = server;
  const stored = getOwnProperty(overrides.env, variable);
  if (stored !== undefined) {
    const source =
      stored === getOwnProperty(agreement?.definition.set, variable) ? "the project's mcp_registry.json" : OVERRIDE;
    const places = [
      ...variablesIn(String(stored)),
      ...secretReferencesIn(String(stored), "keychain").map(() => "the system's keychain"),
      ...secretReferencesIn(String(stored), "cmd").map(() => "a command"),
    ];
    return [source, ...places.map((place) => `read from ${place}`)].join(", ");
  }
  if (getOwnProperty(values, variable) !== undefined) return "the environment";
  const credential = manifest.credentials?.find(({ env_var }) => env_var === variable);
  if (!credential) return undefined;
  return credential.default === undefined
    ? `not set, and ${isRequired(credential) ? "required" : "optional"}`
    : "the entry's default";
}

/** What a server would be started with now, and where each value comes from. */
export function resolvedConfig(server: InstalledServer): Setting[] {
  const { manifest, transport, overrides } = server;
  const launch = launchOf(server);
  const block = manifest[transport] ?? {};
  const origin = isFromRegistry(server) ? `the entry, from ${shownAddress(server.index)}` : "your own definition";
  const declared = manifest.credentials?.map(({ env_var }) => env_var) ?? [];
  const credentialsIn = (templates: (string | undefined)[]) =>
    [...new Set(templates.flatMap((template) => placeholdersIn(template ?? "")))].filter((name) =>
      declared.includes(name),
    );
  const filledFrom = (base: string, ...templates: (string | undefined)[]) =>
    [base, ...credentialsIn(templates).map((name) => `${name}: ${credentialSource(server, name)}`)].join("; ");
  // What a public entry spells out is no secret, but what is filled into it, or what the user wrote, may be.
  const fromTemplate = (key: string, value: string, template: string | undefined): Setting => {
    const isPublic =
      isFromRegistry(server) &&
      template !== undefined &&
      !credentialsIn([template]).some((name) => isSecretVariable(server, name));
    return {
      key,
      value: isPublic ? value : HIDDEN,
      source: template === undefined ? OVERRIDE : filledFrom(isFromRegistry(server) ? "the entry" : origin, template),
    };
  };

  const settings: Setting[] = [
    {
      key: "transport",
      value: transport,
      source: transport === manifest.transport.default ? origin : "your choice at install",
    },
  ];
  if (launch.process) {
    const { command, args, cwd } = launch.process;
    const base = command === block.command ? origin : "the installed package";
    settings.push({
      key: "command",
      value: shellLine([command, ...args].map((word) => withoutSecrets(server, word))),
      source: filledFrom(base, ...(block.args ?? [])),
    });
    if (cwd) settings.push({ key: "cwd", value: cwd, source: origin });
  }
  if (launch.transport !== "stdio") {
    settings.push({
      key: launch.socketPath ? "socket_path" : "url",
      value: launch.socketPath ?? launch.url,
      source: filledFrom(origin, block.url),
    });
    for (const [name, value] of Object.entries(launch.headers)) {
      const isOverridden = getOwnProperty(overrides.headers, name) !== undefined;
      settings.push(
        fromTemplate(`headers.${name}`, value, isOverridden ? undefined : getOwnProperty(block.headers, name)),
      );
    }
  }
  const env = launch.process?.env ?? {};
  for (const name of new Set([...declared, ...Object.keys(env)])) {
    const source = credentialSource(server, name);
    const value =
      getOwnProperty(env, name) ??
      getOwnProperty(server.values, name) ??
      manifest.credentials?.find(({ env_var }) => env_var === name)?.default;
    const key = `env.${name}`;
    const template = getOwnProperty(block.env, name);
    if (value === undefined) settings.push({ key, value: null, source: source ?? origin });
    else if (source) settings.push({ key, value: isSecretVariable(server, name) ? HIDDEN : value, source });
    else if (template !== undefined) settings.push(fromTemplate(key, value, template));
    else settings.push({ key, value, source: "the installed package, before your own PATH" });
  }
  return withoutSecrets(server, settings);
}
