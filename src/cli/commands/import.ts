import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import type { ClientId } from "../../clients/clients.ts";
import { error, FindingError, usageError } from "../../findings/finding.ts";
import { counted, listed } from "../../findings/text.ts";
import { shownPath } from "../../formats/files.node.ts";
import { commandLine } from "../../launch/shell.ts";
import { clientFile, type Scope } from "../../local/clients/files.ts";
import { importServers, isUnlistedPin, planImport, withoutUnlistedPins } from "../../local/import/import.ts";
import { howToPass } from "../../local/import/notices.ts";
import { type ImportedServer, isPending } from "../../local/import/plan.ts";
import { readSource, type Source } from "../../local/import/source.ts";
import { syncWords } from "../../local/project/servers.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";
import { describeImport, importJson } from "./import-report.ts";

interface Options {
  client?: ClientId;
  scope?: Scope;
  dryRun?: boolean;
  asIs?: boolean;
  yes?: boolean;
  index?: string;
}

function sourceOf(given: string | undefined, { client, scope }: Options): Source {
  if (given && client) throw usageError("A file and --client are both given", "Leave one of them out.");
  const file = given ?? (client && client !== "hive" ? clientFile(client, scope) : "mcp_servers.json");
  const isUsers = client && client !== "hive" && scope !== "project";
  const source = readSource(file, isUsers ? { client, scope: "user", folder: dirname(file) } : undefined);
  if (source.servers.length + source.findings.length > 0) return source;
  const why = "Servers are looked for under the key that each client uses, such as mcpServers, and at the top level.";
  const fix = "Name an mcp_servers.json or a client's config.";
  throw new FindingError(
    error("MCP_INSTALL_FAILED", { file: shownPath(file), what: "The file names no server", why, fix }),
  );
}

/** A project's config becomes that project's file, unless `--scope` says otherwise. */
function projectFor({ origin }: Source, scope: Scope | undefined): string | undefined {
  if ((scope ?? origin.scope) !== "project") return undefined;
  return realpathSync(origin.scope === "user" ? process.cwd() : origin.folder);
}

function closing(servers: ImportedServer[], file: string, project: string | undefined): string[] {
  const imported = servers.filter(isPending);
  const count = counted(imported.length, "server");
  const next = project ? commandLine(...syncWords(project)) : "hive-mcp health";
  return [
    ...(imported.some(({ transport }) => transport === "stdio")
      ? [`A server gets only its own variables. To pass another: ${howToPass("NAME", "AWS_PROFILE")}`]
      : []),
    `Imported ${count} from ${shownPath(file)}${project ? " into the project's mcp_registry.json" : ""}. Next: ${next}`,
  ];
}

export async function run(given: string | undefined, options: Options): Promise<Outcome> {
  const { scope, dryRun, asIs, yes, index } = options;
  const source = sourceOf(given, options);
  const { file } = source;
  const project = projectFor(source, scope);
  const dialogue = terminalDialogue();
  const offered = await planImport(source.servers, file, { project, asIs, index });

  const unlisted = offered.servers.filter(isUnlistedPin).map(({ name }) => name);
  const question = `The registry does not list ${listed(unlisted)}. Pin ${unlisted.length === 1 ? "it" : "them"} too?`;
  const pinsUnlisted = unlisted.length === 0 || yes || (!dryRun && (await dialogue.confirm?.(question, true)));
  const retry = ["import", shownPath(file), ...(scope ? ["--scope", scope] : [])];
  const plan = pinsUnlisted ? offered : withoutUnlistedPins(offered, retry);

  const servers = dryRun ? plan.servers : await importServers(plan, { file, copiesOnFailure: true }, dialogue);
  const findings = [
    ...new Set([...source.findings, ...plan.findings, ...servers.flatMap((server) => server.findings)]),
  ];
  const rows = servers.map((server) => [
    server.name,
    server.pin?.transport ?? server.transport,
    dryRun && isPending(server) ? "new" : server.status,
    server.pin ? describeImport(server) : "",
  ]);
  const ending = dryRun
    ? [`Would import ${counted(servers.filter(isPending).length, "server")}.`]
    : closing(servers, file, project);
  const json = { file, project, dry_run: Boolean(dryRun), servers: servers.map(importJson) };
  return withFindings(findings, json, () => [table(rows), ...ending].filter(Boolean).join("\n"));
}
