import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { type PackageCommand, packageCommandOf } from "../../ecosystems/package-command.ts";
import { formatPackageSpec } from "../../ecosystems/package-spec.ts";
import { firstSentence, oneLine, truncate } from "../../findings/text.ts";
import type { RegistrySettings } from "../../formats/settings.ts";
import type { Credential, Manifest, Transport } from "../../formats/types.ts";
import { type Block, blocksOf } from "../../launch/blocks.ts";
import { isRequired, isSecret } from "../../launch/credentials.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import { type Launch, openLaunch } from "../../launch/resolve.ts";
import { standalone } from "../../launch/standalone.ts";

const SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
const TEXT_LIMIT = 100;

/** Entries are in the namespace of the registry's owner, since the registry is what vouches for them. */
export const officialName = (name: string, { repository }: RegistrySettings): string =>
  `io.github.${repository.replace(/\/.*/, "").replaceAll("_", "-")}/${name}`;

/** A pinned manifest in the official registry's format. A withdrawn entry has nothing to launch. */
export function serverJson(pinned: Manifest, settings: RegistrySettings) {
  const blocks = pinned.withdrawn ? [] : blocksOf(pinned).filter(([transport]) => transport !== "unix");
  const isDefault = ([transport]: [Transport, Block]) => Number(transport === pinned.transport.default);
  const launches = blocks
    .sort((a, b) => isDefault(b) - isDefault(a))
    .map(([transport]) => openLaunch(pinned, transport));
  const packages = launches.flatMap((launch) => packageOf(launch, pinned) ?? []);
  const remotes = launches.flatMap((launch) => (launch.process ? [] : transportOf(launch, pinned)));
  const description = oneLine(pinned.description);
  const repository = uri(pinned.repository);
  return {
    $schema: SCHEMA,
    name: officialName(pinned.name, settings),
    title: truncate(pinned.display_name, TEXT_LIMIT),
    description:
      truncate(description.length > TEXT_LIMIT ? firstSentence(description) : description, TEXT_LIMIT) || pinned.name,
    version: pinned.version,
    websiteUrl: uri(pinned.docs_url ?? pinned.repository),
    repository: repository && { url: repository, source: new URL(repository).hostname.replace(/\.(com|org)$/, "") },
    packages: packages.length > 0 ? packages : undefined,
    remotes: remotes.length > 0 ? remotes : undefined,
  };
}

/** That format takes only strict URIs, which a browser's address bar does not. */
function uri(link: string): string | undefined {
  if (!URL.canParse(link)) return undefined;
  const { origin, pathname, search, hash } = new URL(link);
  const strict = (part: string) => part.replace(/[^\w!$&'()*+,./:;=?@~%-]|%(?![\da-f]{2})/gi, encodeURIComponent);
  return origin + strict(pathname + search) + (hash && `#${strict(hash.slice(1))}`);
}

const inputOf = (credential: Credential) => ({
  description: credential.description,
  isRequired: isRequired(credential),
  isSecret: isSecret(credential),
  default: credential.default,
  placeholder: credential.example,
  format: credential.kind === "path" ? "filepath" : undefined,
});

function variablesIn(template: string, { credentials = [] }: Manifest) {
  const names = placeholdersIn(template);
  const used = credentials.filter(({ env_var }) => names.includes(env_var));
  return used.length > 0 ? Object.fromEntries(used.map((it) => [it.env_var, inputOf(it)])) : undefined;
}

function namedValues(values: Record<string, string>, manifest: Manifest) {
  return Object.entries(values).map(([name, value]) => {
    const credential = value === `{${name}}` && manifest.credentials?.find(({ env_var }) => env_var === name);
    return credential ? { name, ...inputOf(credential) } : { name, value, variables: variablesIn(value, manifest) };
  });
}

function transportOf(launch: Launch, manifest: Manifest) {
  if (launch.transport === "stdio") return { type: "stdio" };
  return {
    type: launch.transport === "sse" ? "sse" : "streamable-http",
    url: launch.url,
    headers: namedValues(launch.headers, manifest),
    variables: variablesIn(launch.url, manifest),
  };
}

/** An npm pin repeats its date after a `+`, without which npx would reuse the dependencies of another date. */
function launchedVersion({ spec, specIndex }: PackageCommand, args: string[]): string | undefined {
  const date = spec.version && !spec.version.includes("+") && /\+\d+$/.exec(args[specIndex] ?? "")?.[0];
  return spec.version && spec.version + (date || "");
}

function packageOf(launch: Launch, manifest: Manifest) {
  const started = launch.process && standalone(launch.process);
  const command = packageCommandOf(started);
  if (!command || !started) return undefined;
  const { spec, flags, executable = spec.name, serverArgs } = command;
  // A client runs the program with the package's name, and the format cannot name another one.
  if (executable !== spec.name) return undefined;
  const { pinnedBy, serverJsonType } = ADAPTERS[spec.ecosystem];
  const isImage = pinnedBy === "digest";
  const extras = spec.extras ? [{ name: "--with", value: formatPackageSpec(spec) }] : [];
  const filled = (value: string) => ({ value, variables: variablesIn(value, manifest) });
  return {
    registryType: serverJsonType,
    identifier: isImage ? formatPackageSpec(spec) : spec.name,
    version: isImage ? undefined : launchedVersion(command, started.args),
    runtimeHint: started.command,
    transport: transportOf(launch, manifest),
    runtimeArguments: [...flags, ...extras].map(({ name, value }) => ({
      type: "named",
      name,
      ...(value !== undefined && filled(value)),
    })),
    packageArguments: serverArgs.map((arg) => ({ type: "positional", ...filled(arg) })),
    environmentVariables: namedValues(started.env, manifest),
  };
}
