import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { clientLabel } from "../../clients/clients.ts";
import type { Origin } from "../../clients/origin.ts";
import { isSameJson } from "../../contract/canonical.ts";
import { type Finding, FindingError, hasErrors, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { clientRecords } from "../clients/records.ts";
import { planImport } from "../import/import.ts";
import { markTwins } from "../import/machine.ts";
import { type ImportPlan, withStatus } from "../import/plan.ts";
import { readSource, type Source } from "../import/source.ts";
import type { Dialogue } from "../install/dialogue.ts";
import { variablesIn } from "../servers/references.ts";
import { storedTexts } from "../servers/servers.ts";
import { withLock } from "../state/lock.ts";
import { hubSelection, hubServers } from "./check.ts";
import { type ConfigPlace, entriesIn, savedText, withEntry } from "./config-file.ts";
import { hubEntry, isOnPath } from "./hub-entry.ts";
import { type Move, moveBehindHub } from "./move.ts";
import { bypassedRuleFindings } from "./rules.ts";
import { writeUndoably } from "./undo.ts";

export interface ConnectPlan extends ConfigPlace {
  /** The project whose servers the hub gives. Left out, it gives the whole machine's. */
  project?: string;
  /** The name of the hub's entry. */
  hub: string;
  action: "added" | "updated" | "unchanged";
  /** The servers that the hub gives already. */
  served: string[];
  /** With `--move`, what becomes of the config's servers. */
  moving: ImportPlan;
}

const servedNames = (project: string | undefined): string[] =>
  hubSelection(project).selected.map(({ server }) => server.name);

/** The variables that the hub's servers read from the environment, which the client must pass on. */
function variablesRead(project: string | undefined): string[] {
  const served = servedNames(project);
  const variables = hubServers(project)
    .filter(({ name }) => served.includes(name))
    .flatMap((server) => [
      ...storedTexts(server).flatMap(variablesIn),
      // A teammate may export what this user has stored.
      ...Object.values(server.agreement?.definition.set ?? {}).flatMap((text) => variablesIn(String(text))),
      ...server.allowedEnv.filter((name) => !Object.hasOwn(server.overrides.env, name)),
    ]);
  return [...new Set(variables)].filter((name) => name !== "HOME").sort();
}

function withHub(place: ConfigPlace, project: string | undefined, text: string) {
  const entries = entriesIn(place, text);
  const { name, entry } = hubEntry(place, entries, variablesRead(project));
  const edited = withEntry(place, text, name, entry);
  const action: ConnectPlan["action"] = edited === text ? "unchanged" : entries.has(name) ? "updated" : "added";
  return { hub: name, action, text: edited };
}

/** The file may also hold servers for single folders. Those are left out, since they must not be given to every project. */
function readConfig(place: ConfigPlace, project: string | undefined, text: string): Source {
  const { client, scope, file } = place;
  const origin: Origin = { client, scope: client === "hive" ? "file" : scope, folder: project ?? dirname(file) };
  const source = readSource(file, origin);
  const entries = entriesIn(place, text);
  const servers = source.servers.filter(
    ({ manifest, path, written }) => path[0] !== "projects" && isSameJson(entries.get(manifest.name), written),
  );
  return { ...source, servers };
}

async function planMove(source: Source, project: string | undefined, index: string | undefined): Promise<ImportPlan> {
  const { file } = source;
  const plan = await planImport(source.servers, file, { project, index });
  const servers = plan.servers
    .filter(({ status }) => status !== "hub")
    .map((server) => (server.found.enabled ? server : { ...withStatus(server, "disabled"), isSame: false }));
  const moving = { ...plan, servers, findings: [...source.findings, ...plan.findings] };
  return project === undefined ? markTwins(moving, file) : moving;
}

/**
 * Works out what `connect` would do, and changes nothing. Throws a `FindingError` when the config cannot be edited, or
 * the hub would get around its tool rules.
 */
export async function planConnect(
  place: ConfigPlace,
  options: { move?: boolean; index?: string },
): Promise<ConnectPlan> {
  const project = place.scope === "project" ? realpathSync(process.cwd()) : undefined;
  const text = savedText(place.file);
  const { hub, action } = withHub(place, project, text ?? "");
  const source = text === undefined ? undefined : readConfig(place, project, text);
  const bypassed = bypassedRuleFindings(source?.servers ?? [], project);
  if (hasErrors(bypassed)) throw new FindingError(bypassed);
  const planned =
    options.move && source ? await planMove(source, project, options.index) : { servers: [], findings: [] };
  const moving = { ...planned, findings: [...bypassed, ...planned.findings] };
  return { ...place, project, hub, action, served: servedNames(project), moving };
}

const changedMeanwhile = (name: string): Finding =>
  warning("CLIENT_ENTRY_CONFLICT", {
    what: `${quoted(name)} was changed while this command ran`,
    why: "The hub has it as it was before, and the entry is left as it is.",
    fix: "Take out the one that you do not want.",
  });

function pathFindings({ client, scope }: ConfigPlace): Finding[] {
  if (scope === "user" || isOnPath("hive-mcp")) return [];
  const why = `A project's config holds no path of one machine, so ${clientLabel(client)} looks for it there.`;
  const fix = "Install it globally, as the README says. Each teammate needs it too.";
  return [warning("SERVER_RUNTIME_MISSING", { what: "hive-mcp is not on your PATH", why, fix })];
}

/** Moves the servers, and then changes the config in one write. It is read again first, since its client may have saved it. */
export async function connect(plan: ConnectPlan, dialogue: Dialogue) {
  const { file, project, moving } = plan;
  const checked = moving.servers.length > 0 ? await moveBehindHub(moving, file, dialogue) : [];
  return withLock(() => {
    const before = savedText(file);
    const { hub, action, text } = withHub(plan, project, before ?? "");
    const entries = entriesIn(plan, before);
    const moves = checked.map(({ server, works }): Move => {
      const { manifest, written } = server.found;
      if (!works || isSameJson(entries.get(manifest.name), written)) return { server, works };
      return { server: { ...server, findings: [changedMeanwhile(manifest.name)] }, works: false };
    });
    const names = moves.filter(({ works }) => works).map(({ server }) => server.found.manifest.name);
    const after = names.reduce((edited, name) => withEntry(plan, edited, name), text);
    const records = names.flatMap(clientRecords).filter((record) => record.file === file);
    writeUndoably(file, { before, after, records });
    return { hub, action, moves, findings: pathFindings(plan) };
  });
}
