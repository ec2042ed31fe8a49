import pLimit from "p-limit";
import { counted } from "../../findings/text.ts";
import { checkHealth, faultsOf, STARTS_AT_ONCE } from "../../local/running/health.ts";
import { syncLaunches } from "../../local/servers/enforce.ts";
import { requireServers } from "../../local/servers/find.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { table } from "../table.ts";

export async function run(names: string[], { timeout }: { timeout?: number }): Promise<Outcome> {
  const installed = requireServers(names);
  const unsynced = await syncLaunches(installed);
  const results = await pLimit(STARTS_AT_ONCE).map(installed, async (server) => {
    const { name } = server;
    if (!server.enabled && names.length === 0) return { name, status: "disabled", findings: [] };
    const check = await checkHealth(server, timeout);
    const findings = faultsOf(check);
    const status = check.signIn ? "auth_required" : findings.length > 0 ? "unhealthy" : "healthy";
    const { listing, milliseconds } = check;
    return { name, status, tools: listing?.tools.length, start_ms: milliseconds, error: findings[0]?.what, findings };
  });
  const rows = results.map(({ name, status, tools, start_ms }) => [
    name,
    status.replace("_", " "),
    tools === undefined ? "" : `${counted(tools, "tool")} in ${start_ms} ms`,
  ]);
  const findings = [...results.flatMap((result) => result.findings), ...unsynced];
  const servers = results.map(({ findings: _, ...result }) => result);
  return withFindings(findings, { servers }, () => table(rows) || "No server is installed.");
}
