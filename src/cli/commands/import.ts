import type { ClientId } from "../../clients/clients.ts";
import { readClientServers } from "../../clients/read.ts";
import { error, FindingError, usageError } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import { readTextFile, shownPath } from "../../formats/files.node.ts";
import { LIMITS } from "../../formats/limits.ts";
import { clientFile } from "../../local/clients/files.ts";
import { importServers } from "../../local/servers/import.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

interface Options {
  client?: ClientId;
  scope?: "user" | "project";
  dryRun?: boolean;
}

export async function run(given: string | undefined, { client, scope = "user", dryRun }: Options): Promise<Outcome> {
  if (given && client) throw usageError("A file and --client are both given", "Leave one of them out.");
  const file = given ?? (client && client !== "hive" ? clientFile(client, scope) : "mcp_servers.json");
  const read = readClientServers(readTextFile(file, LIMITS.toolFileBytes), shownPath(file), { cwd: process.cwd() });
  if (read.servers.length + read.findings.length === 0) {
    const why = "Servers are looked for under the key that each client uses, such as mcpServers, and at the top level.";
    const fix = "Name an mcp_servers.json or a client's config.";
    throw new FindingError(
      error("MCP_INSTALL_FAILED", { file: shownPath(file), what: "The file names no server", why, fix }),
    );
  }
  const { servers, findings } = await importServers(read.servers, file, { dryRun });
  const count = counted(servers.filter(({ status }) => status === "imported").length, "server");
  const rows = servers.map(({ name, transport, status }) => [
    name,
    transport,
    dryRun && status === "imported" ? "new" : status,
  ]);
  const closing = dryRun
    ? `Would import ${count}.`
    : `Imported ${count} from ${shownPath(file)}. Next: hive-mcp health`;
  return withFindings([...read.findings, ...findings], { file, dry_run: Boolean(dryRun), servers }, () =>
    [table(rows), closing].filter(Boolean).join("\n"),
  );
}
