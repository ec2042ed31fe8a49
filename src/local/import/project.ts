import { isAbsolute, relative, sep } from "node:path";
import type { FoundServer } from "../../clients/read.ts";
import { isSameJson } from "../../contract/canonical.ts";
import { error, type Finding, FindingError, warning } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { eachString, getOwnProperty, mapValues } from "../../formats/json-value.ts";
import type { ProjectServer } from "../../formats/types.ts";
import { transportOfUrl } from "../../formats/urls.ts";
import { isSecret } from "../../launch/credentials.ts";
import { shellLine } from "../../launch/shell.ts";
import { readAgent } from "../agents.ts";
import { withIndex } from "../project/add.ts";
import { definitionRows, row } from "../project/describe.ts";
import { editProjectFile } from "../project/edit-file.ts";
import { isIndexTrusted } from "../project/install-servers.ts";
import { projectIndex } from "../project/plan.ts";
import { projectOf } from "../project/project.ts";
import { placeholderServer } from "../project/servers.ts";
import { holdsSecret } from "../servers/plain-secrets.ts";
import { PROJECT_REFERENCE, variablesIn, withoutReferences } from "../servers/references.ts";
import { looksSecret } from "../servers/secrets.ts";
import { reconfigured } from "../servers/servers.ts";
import { changeStore } from "../servers/store.ts";
import { configuredIndex, shownAddress } from "../state/config.ts";
import type { Overrides } from "../state/installed.ts";
import { appendLog } from "../state/log.ts";
import { formatPackageSource } from "../unlisted/source.ts";
import { envFileValues } from "./launch.ts";
import { defaultFindings } from "./notices.ts";
import {
  type ImportChoices,
  type ImportedServer,
  type ImportPlan,
  isPending,
  prefixOf,
  rulesOf,
  withStatus,
} from "./plan.ts";
import { envReference, passedByName, storedText, storedValues } from "./stored-values.ts";

/** A project's entries come from its own index. One that a stranger may have chosen could make any entry run anything. */
export function projectChoices(folder: string, { index }: ImportChoices): ImportChoices {
  const project = withIndex(projectOf(readAgent(folder)), index);
  const address = projectIndex(project);
  if (!address || index !== undefined || isIndexTrusted(project)) return { index: address };
  throw new FindingError(
    error("PROJECT_NEEDS_SYNC", {
      what: `You have not agreed to this project's index, ${shownAddress(address)}`,
      why: "Its servers would come from there.",
      fix: `If you trust it, run this again with ${shellLine(["--index", shownAddress(address)])}`,
    }),
  );
}

/** What the server runs and gets, with its secrets still in it. */
function launchOf(server: ImportedServer): ProjectServer {
  const { name, pin, manifest, transport, found } = server;
  const { command, args = [], cwd, url, env, headers = {} } = manifest[transport] ?? {};
  const stored = (text: string) => storedText(text, manifest.credentials, true);
  if (pin) {
    const use = pin.entry ? pin.entry.name : formatPackageSource(pin.spec);
    return {
      use: use === name ? undefined : use,
      args: pin.args,
      cwd: cwd ?? undefined,
      set: pin.env,
      headers: pin.headers,
    };
  }
  if (url) return { url: stored(url), headers: storedValues(headers, manifest.credentials, true) };
  const set = storedValues({ ...passedByName(found.written), ...env }, manifest.credentials, true);
  return { command, args: args.map(stored), cwd: cwd ?? undefined, set };
}

/** A teammate's clone is in another folder. */
const withProjectReference = (text: string, folder: string): string =>
  text
    .split(folder)
    .reduce(
      (before, after) =>
        before +
        (/(^|[=:,;])$/.test(before) && [undefined, "/", sep, ":"].includes(after[0]) ? PROJECT_REFERENCE : folder) +
        after,
    );

/** A folder that the config gave as a relative path stays one, also when it is outside the project. */
function sharedFolder(path: string, { manifest }: FoundServer, folder: string): string {
  if (/^~/.test(manifest.stdio?.cwd ?? "") || isAbsolute(manifest.stdio?.cwd ?? ""))
    return withProjectReference(path, folder);
  return [PROJECT_REFERENCE, ...relative(folder, path).split(sep)].join("/");
}

/** The server as the project's file has it, and the values that must stay out of that file. */
function projectServerOf(server: ImportedServer, { servers, project = "" }: ImportPlan) {
  const { name, pin, found } = server;
  const { use, command, url, args, cwd, set = {}, headers = {} } = launchOf(server);
  const shared = (text: string) => withProjectReference(text, project);
  const secrets: Overrides = { env: {}, headers: {} };
  const fromEnvFile = envFileValues(found);

  const sharedSet = mapValues(set, (value, variable) => {
    const declared = pin?.entry?.credentials?.find(({ env_var }) => env_var === variable);
    const isLiteral = withoutReferences(value) === value && value !== "";
    const isPrivate = getOwnProperty(fromEnvFile, variable) === value || (isLiteral && declared && isSecret(declared));
    if (!isPrivate && !looksSecret([`${variable}=${value}`, value])) return shared(value);
    secrets.env[variable] = value;
    return envReference(variable);
  });
  const sharedHeaders = mapValues(headers, (value, header) => {
    if (!looksSecret([`${header}: ${value}`]) && !/^cookie$/i.test(header)) return value;
    secrets.headers[header] = value;
    return envReference(`${name}_${header}`.toUpperCase().replace(/\W|^(?=\d)/g, "_"));
  });
  const fields = {
    ...{ use, command: command && shared(command), url, args: args?.map(shared) },
    ...{
      cwd: cwd && cwd !== project ? sharedFolder(cwd, found, project) : undefined,
      set: sharedSet,
      headers: sharedHeaders,
    },
  };
  const filled = Object.entries(fields).filter(([, value]) => value !== undefined && Object.keys(value).length > 0);
  const prefix = prefixOf(server, servers);
  const entry: ProjectServer = {
    ...Object.fromEntries(filled),
    ...rulesOf(server),
    ...(prefix !== undefined && { prefix }),
  };
  return { entry, secrets };
}

/** What a server of the project will run and read, with no secret. The config may be a stranger's, so nothing is left out. */
export function launchRows(server: ImportedServer, plan: ImportPlan): string[] {
  const { entry, secrets } = projectServerOf(server, plan);
  const shown = (values: Record<string, string> = {}, hidden: Record<string, string>) => ({
    ...values,
    ...mapValues(hidden, () => "(a secret from the config)"),
  });
  const definition = {
    ...entry,
    use: server.pin && (entry.use ?? server.name),
    set: shown(entry.set, secrets.env),
    headers: shown(entry.headers, secrets.headers),
    prefix: undefined,
  };
  const declared = server.pin?.entry?.credentials?.map(({ env_var }) => env_var) ?? [];
  const variables = new Set(declared.filter((name) => !Object.hasOwn(definition.set, name)));
  eachString([definition, secrets], (text) => {
    for (const name of variablesIn(text)) variables.add(name);
  });
  const gets = variables.size > 0 ? [row("Gets", `${listed([...variables])} from your environment`)] : [];
  return [...definitionRows(definition), ...gets];
}

function refusalOf({ name, transport, pin }: ImportedServer, { url, args = [] }: ProjectServer): Finding | undefined {
  const what = `${quoted(name)} was not imported`;
  if (holdsSecret([url ?? "", ...args])) {
    const why = "Its address or its arguments seem to hold a secret, and mcp_registry.json is made to be committed.";
    const fix = "Refer to a variable there, or import it for this machine alone with --scope user.";
    return error("PROJECT_SECRET_IN_FILE", { what, why, fix });
  }
  if (pin || transport === "stdio" || (transport !== "unix" && transportOfUrl(url) === transport)) return undefined;
  const why = `mcp_registry.json cannot say that this address takes ${transport}.`;
  return error("IMPORT_REFUSED", { what, why, fix: "Import it for this machine with --scope user." });
}

/** Gives each server a name that the project's file allows, and marks those that cannot go into it. */
export function planForProject(plan: ImportPlan, folder: string): ImportPlan {
  const declared = new Map(Object.entries(readAgent(folder).selection.servers ?? {}));
  const named = plan.servers.map((server) => {
    const name =
      server.name
        .replace(/[^\w.-]+/g, "-")
        .replace(/^[_.-]+|-$/g, "")
        .slice(0, 64) || "server";
    return isPending(server) ? { ...server, name } : server;
  });
  const servers = named.map((server) => {
    if (!isPending(server)) return server;
    if (!server.found.enabled) return withStatus(server, "disabled");
    const { entry, secrets } = projectServerOf(server, { ...plan, servers: named });
    const refusal = refusalOf(server, entry);
    if (refusal) return withStatus(server, "refused", [refusal]);
    const existing = declared.get(server.name);
    if (existing) {
      // A prefix may have been added since, to keep its tools apart from another server's.
      const isSame = isSameJson({ ...existing, prefix: "" }, { ...entry, prefix: "" });
      return { ...withStatus(server, "present", isSame ? [] : [keptInFile(server.name)]), isSame };
    }
    declared.set(server.name, entry);
    const defaults = server.pin ? [] : defaultFindings(server.found);
    return { ...server, findings: [...server.findings, ...defaults, ...secretFindings(server.name, secrets)] };
  });
  return { ...plan, servers };
}

const keptInFile = (name: string): Finding =>
  warning("MCP_INSTALL_FAILED", {
    what: `${quoted(name)} was not imported`,
    why: "mcp_registry.json has another server of that name, and it is kept.",
    fix: "Rename one of them, or take it out of that file.",
  });

function secretFindings(name: string, { env, headers }: Overrides): Finding[] {
  const keys = [...Object.keys(env), ...Object.keys(headers)];
  if (keys.length === 0) return [];
  return [
    warning("PROJECT_SECRET_IN_FILE", {
      what: `${quoted(name)} has ${listed(keys)} stored on this machine, and not in mcp_registry.json`,
      why: "That file is made to be committed. `hive-mcp sync` asks a teammate for their own.",
      fix: "If the old config was ever committed with a secret, replace that secret.",
    }),
  ];
}

/** Writes the servers into the project's file, and stores their secrets. Nothing is installed or started: that is for `sync`. */
export async function importToProject(plan: ImportPlan, folder: string, file: string): Promise<ImportedServer[]> {
  const added = plan.servers
    .filter(isPending)
    .map((server) => ({ name: server.name, ...projectServerOf(server, plan) }));
  if (added.length === 0) return plan.servers;
  await changeStore((store) => {
    for (const { name, secrets } of added) {
      if (Object.keys({ ...secrets.env, ...secrets.headers }).length === 0) continue;
      store.add(reconfigured(placeholderServer(folder, name), { overrides: secrets }), "hive-mcp import");
    }
  }, folder);
  const index = plan.index?.address === configuredIndex() ? undefined : plan.index?.address;
  await editProjectFile(folder, (selection) => ({
    ...withIndex({ folder, selection }, index).selection,
    servers: { ...selection.servers, ...Object.fromEntries(added.map(({ name, entry }) => [name, entry])) },
  }));
  for (const { name } of added) appendLog({ event: "import", server: name, file, project: folder });
  return plan.servers;
}
