import { realpathSync } from "node:fs";
import type { ClientId } from "../../clients/clients.ts";
import { usageError } from "../../findings/finding.ts";
import { commandLine } from "../../launch/shell.ts";
import { removeFromClients } from "../../local/clients/entries.ts";
import { clientRecords } from "../../local/clients/records.ts";
import { describeChange } from "../../local/clients/report.ts";
import { removeFromProject } from "../../local/project/changes.ts";
import { currentProject, declares, nearestAgentFolder } from "../../local/project/project.ts";
import { requireIn } from "../../local/servers/find.ts";
import { removeServers } from "../../local/servers/remove.ts";
import { readStore } from "../../local/servers/store.ts";
import { type Outcome, withFindings } from "../outcome.ts";

interface Options {
  client?: ClientId;
  scope?: "user" | "project";
  project?: boolean;
  force?: boolean;
}

/** The names that mean a server of the project that the command runs in. With `--project`, all of them must. */
function inProject(names: string[], { client, project: isRequired }: Options): { folder: string; names: string[] } {
  const project = client ? undefined : currentProject();
  const isDeclared = (name: string) => project !== undefined && declares(project, name);
  const folder = project?.folder ?? realpathSync(nearestAgentFolder() ?? ".");
  if (!isRequired) return { folder, names: names.filter(isDeclared) };
  requireIn(
    readStore(folder),
    names.filter((name) => !isDeclared(name)),
  );
  return { folder, names };
}

export async function run(given: string[], options: Options): Promise<Outcome> {
  const { client, scope, force } = options;
  if (scope && !client) throw usageError("--scope needs --client", "Name the client too.");
  const target = client && client !== "hive" ? { client, scope, force } : undefined;
  if (force && !target) throw usageError("--force is for an entry in a client's config", "Add --client.");
  const own = inProject([...new Set(given)], options);
  const names = given.filter((name) => !own.names.includes(name));
  const installed = readStore();
  // Hive may have removed a server that is still in a client's config.
  const known = names.filter((name) => installed.has(name) || (!target && clientRecords(name).length === 0));
  requireIn(installed, known);

  if (own.names.length > 0) await removeFromProject(own.folder, own.names);
  const edits = [];
  for (const name of new Set(names)) edits.push(await removeFromClients(name, target ?? {}));
  const changes = edits.flatMap((edit) => edit.changes);
  const findings = edits.flatMap((edit) => edit.findings);
  if (!target) await removeServers(known);

  const lines = target
    ? known.map((name) => `${name} stays installed. To remove it altogether: ${commandLine("remove", name)}`)
    : [...own.names.map((name) => `Removed ${name} from this project.`), ...known.map((name) => `Removed ${name}.`)];
  const untouched = target && changes.length === 0 ? [`Nothing was changed in the config of ${target.client}.`] : [];
  return withFindings(findings, { removed: target ? [] : [...own.names, ...known], clients: changes }, () =>
    [...changes.map(describeChange), ...untouched, ...lines].join("\n"),
  );
}
