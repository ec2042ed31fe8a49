// `install --project`: installs servers for a project, and only then writes them in its two files.
import { relative, sep } from "node:path";
import { usageError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { AgentSelection, Credential, ProjectServer } from "../../formats/types.ts";
import { isSameUse } from "../../selection/project-rules.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { nameTaken } from "../servers/custom-server.ts";
import { readStore } from "../servers/store.ts";
import { configuredIndex, indexAddress, isUrl, shownAddress } from "../state/config.ts";
import type { SyncConsent } from "./apply.ts";
import { editProjectFile } from "./edit-file.ts";
import { installServers, isIndexTrusted } from "./install-servers.ts";
import { readProjectLock } from "./lock-file.ts";
import { recordInLock } from "./locked.ts";
import { type Choices, projectIndex } from "./plan.ts";
import { declares, definitionOf, type Project, serverNames } from "./project.ts";
import { sharedArguments, splitValues } from "./split-values.ts";
import { isInSync } from "./sync.ts";

/** One server that the command names. */
export interface Addition extends Choices {
  name: string;
  /** Left out, it is the server that the file already has under this name. */
  use?: string;
  args?: string[];
  credentials?: Credential[];
}

/** The project with the index that `--index` names. All of a project's entries come from one. */
export function withIndex(project: Project, given: string | undefined): Project {
  const { folder, selection } = project;
  const address = given === undefined ? undefined : indexAddress(given);
  if (!address || address === projectIndex(project)) return project;
  const inUse = projectIndex(project) ?? configuredIndex();
  const hasEntries = selection.index || serverNames(project).some((name) => definitionOf(project, name).use);
  if (hasEntries && address === inUse) return project;
  if (hasEntries)
    throw usageError(
      `This project takes its entries from ${shownAddress(inUse)}`,
      'Leave --index out, or change "index" in mcp_registry.json and run `hive-mcp sync`.',
    );
  if (shownAddress(address) !== address)
    throw usageError(
      "The index's address has a password or a query, and would be committed",
      "Give it without them, and store its token with `hive-mcp config --index-token`.",
    );
  const index = isUrl(address) ? address : relative(folder, address).replaceAll(sep, "/");
  return { folder, selection: { ...selection, index } };
}

/** The server's entry for the file, on top of what is there, and the values that stay on this machine. */
function entryFor(project: Project, { name, use, args, settings, credentials }: Addition) {
  const { folder, selection } = project;
  const old = getOwnProperty(selection.servers, name);
  const oldUse = old && definitionOf(project, name).use;
  if (old && use && !isSameUse(use, oldUse))
    throw nameTaken(name, `In this project it is ${oldUse ? quoted(oldUse) : "a command or a URL"}.`);
  const { shared, local } = splitValues(folder, settings ?? { env: {}, headers: {} }, credentials);
  const merged = (field: "set" | "headers") =>
    Object.keys(shared[field] ?? {}).length > 0 && { [field]: { ...old?.[field], ...shared[field] } };
  const entry: ProjectServer = {
    ...old,
    ...(use && use !== name && { use }),
    ...merged("set"),
    ...(args && { args: sharedArguments(folder, args) }),
    ...merged("headers"),
  };
  return { name, entry, local, shared: Object.keys({ ...shared.set, ...shared.headers }) };
}

export async function addToProject(
  before: Project,
  { additions, index }: { additions: Addition[]; index?: string },
  consent: SyncConsent,
  dialogue: Dialogue,
) {
  const { folder, selection } = withIndex(before, index);
  const added = additions.map((addition) => entryFor(before, addition));
  const withServers = (file: AgentSelection, names: string[]): AgentSelection => {
    const entries = added.filter(({ name }) => names.includes(name)).map(({ name, entry }) => [name, entry]);
    const pins = additions.flatMap(({ name, version }) => (version && names.includes(name) ? [[name, version]] : []));
    return {
      ...file,
      ...(selection.index && { index: selection.index }),
      servers: { ...file.servers, ...Object.fromEntries(entries) },
      ...(pins.length > 0 && { versions: { ...file.versions, ...Object.fromEntries(pins) } }),
    };
  };
  const names = additions.map(({ name }) => name);
  const project = { folder, selection: withServers(selection, names) };

  // What the user typed needs no consent. What a cloned file already says of these names, or of the index, does.
  const lock = new Map([...readProjectLock(folder)].filter(([name]) => declares(before, name)));
  const store = readStore(folder);
  const isAgreed = (name: string) => {
    const server = store.get(name);
    return !declares(before, name) || (server !== undefined && isInSync(before, lock, server));
  };
  const isTyped = names.every(isAgreed) && (index !== undefined || isIndexTrusted(project));
  const choicesFor = (name: string): Choices => ({
    ...additions.find((one) => one.name === name),
    settings: added.find((one) => one.name === name)?.local,
    shared: added.find((one) => one.name === name)?.shared,
  });

  const { installed, entries, findings } = await installServers(
    { project, lock, names, choicesFor, isTyped },
    consent,
    dialogue,
  );
  const done = installed.map(({ name }) => name);
  if (done.length > 0) await recordInLock(await editProjectFile(folder, (file) => withServers(file, done)), entries);
  const keptLocal = added
    .filter(({ name }) => done.includes(name))
    .flatMap(({ local }) => [...Object.keys(local.env), ...Object.keys(local.headers)]);
  return { installed, findings, keptLocal };
}
