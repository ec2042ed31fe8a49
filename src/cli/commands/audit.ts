import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { sep } from "node:path";
import { clientLabel } from "../../clients/clients.ts";
import { hasErrors } from "../../findings/finding.ts";
import { formatFindings, tallyFindings } from "../../findings/print.ts";
import { counted, truncate, withCommas } from "../../findings/text.ts";
import { redactTokens } from "../../findings/tokens.ts";
import { shownPath } from "../../formats/files.node.ts";
import { type Audit, type AuditOptions, audit } from "../../local/audit/audit.ts";
import type { ClientCost } from "../../local/audit/client-checks.ts";
import type { AuditedServer } from "../../local/audit/server.ts";
import { requireFolder } from "../../local/folder-walk.ts";
import type { Outcome } from "../outcome.ts";
import { table } from "../table.ts";

function rowOf(server: AuditedServer, { problems }: Audit) {
  const { name, client, file, project, entry, runs, pinned, found } = server;
  const labels = problems.filter(({ servers }) => servers.includes(server)).map(({ label }) => label);
  return {
    name: redactTokens(name),
    client,
    file,
    entry: entry?.name ?? null,
    project: project ?? null,
    runs,
    enabled: found.enabled,
    pinned: pinned ? pinned !== "no" : null,
    token_cost: entry?.token_cost ?? null,
    problems: [...new Set(labels)],
  };
}

type Row = ReturnType<typeof rowOf>;

const shortPath = (path: string): string =>
  shownPath(path) === path && path.startsWith(homedir() + sep) ? `~${path.slice(homedir().length)}` : shownPath(path);

function headingOf({ client, file, project }: Row): string {
  const isInProject = !project || file.startsWith(project + sep);
  return `${clientLabel(client)}: ${shortPath(file)}${isInProject ? "" : `, for ${shortPath(project)}`}`;
}

/** One table, with a line above each config's rows that names the client and the file. */
function serverTable(rows: Row[], hasIndex: boolean): string {
  const cells = rows.map(({ name, runs, entry, token_cost, enabled, problems }) => [
    truncate(name, 40),
    truncate(runs, 60),
    entry ?? (hasIndex ? "-" : "?"),
    token_cost === null ? "?" : withCommas(token_cost),
    [...(enabled ? [] : ["(off)"]), ...problems].join(", "),
  ]);
  const [header, ...lines] = table([["SERVER", "RUNS", "LISTED AS", "TOKENS", "PROBLEMS"], ...cells], "  ").split("\n");
  const headings = rows.map(headingOf);
  const withHeading = (line: string, row: number) =>
    headings[row] === headings[row - 1] ? line : `${headings[row]}\n${line}`;
  return [header, ...lines.map(withHeading)].join("\n");
}

function costLine({ client, servers, token_cost, uncounted }: ClientCost): string {
  const start = `${clientLabel(client)} has ${counted(servers, "server")}`;
  if (uncounted === servers) return `${start}, with no recorded token cost.`;
  const rest = uncounted > 0 ? `, not counting ${uncounted} with no recorded cost` : "";
  return `${start}. Their tools take ${counted(token_cost, "token")}${rest}.`;
}

export async function run(folder: string | undefined, options: AuditOptions): Promise<Outcome> {
  const result = await audit(realpathSync(requireFolder(folder ?? ".")), options);
  const { files, clients, findings } = result;
  const servers = result.servers.map((server) => rowOf(server, result));
  const summary = `${counted(servers.length, "server")} in ${counted(files.length, "config file")}: ${tallyFindings(findings)}.`;
  const closing =
    servers.length + findings.length === 0
      ? "No client has a server, for you or for this folder. Find one with: hive-mcp search WORDS"
      : `${summary} Nothing was started or changed.${options.offline ? " OSV was not asked about malware." : ""}`;
  const text = () =>
    [
      servers.length > 0 && serverTable(servers, result.hasIndex),
      clients.map(costLine).join("\n"),
      formatFindings(findings),
      closing,
    ]
      .filter(Boolean)
      .join("\n\n");
  return { json: { servers, clients, findings }, text, failed: hasErrors(findings) };
}
