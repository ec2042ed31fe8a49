import pLimit from "p-limit";
import coerce from "semver/functions/coerce.js";
import { asWarning, findingsOf, hasErrors, usageError } from "../../findings/finding.ts";
import { formatFindings, tallyFindings } from "../../findings/print.ts";
import { counted, listed, oneLine, truncate } from "../../findings/text.ts";
import { agentFindings } from "../../local/doctor/agent.ts";
import { type DiagnosisOptions, diagnose } from "../../local/doctor/diagnose.ts";
import { privacyFindings } from "../../local/doctor/machine.ts";
import { npmDateFindings } from "../../local/doctor/npm.ts";
import { diagnosePolicy } from "../../local/doctor/policy.ts";
import { renewIndex } from "../../local/index/renew.ts";
import { policyRefusal } from "../../local/policy.ts";
import { STARTS_AT_ONCE } from "../../local/running/health.ts";
import { syncLaunches } from "../../local/servers/enforce.ts";
import { requireServers } from "../../local/servers/find.ts";
import { indexesOf } from "../../local/servers/servers.ts";
import { notedHiveVersions } from "../../local/state/installed.ts";
import type { Outcome } from "../outcome.ts";
import { table } from "../table.ts";

/** Withdrawals and advisories come with the index, but a diagnosis goes on without it. */
async function refreshIndexes(names: string[]) {
  const servers = requireServers(names);
  const refresh = async (address: string) => {
    const index = await renewIndex(address, servers);
    index.entries([]);
    return index.findings;
  };
  // The servers of a refused index report that themselves.
  const allowed = indexesOf(servers).filter((index) => !policyRefusal({ index }));
  const findings = await Promise.all(allowed.map((address) => refresh(address).catch(findingsOf)));
  return findings.flat().map(asWarning);
}

export async function run(names: string[], options: DiagnosisOptions): Promise<Outcome> {
  if (options.hiveVersion !== undefined && !coerce(options.hiveVersion))
    throw usageError("--hive-version is not a version", "Write it like 0.5.0.");
  const hiveVersion = options.hiveVersion ?? notedHiveVersions().findLast((version) => coerce(version));
  const indexFindings = await refreshIndexes(names);
  const servers = requireServers(names);
  const installed = servers.filter(({ enabled }) => enabled || names.length > 0);
  // A config that could not be changed is reported by the check of its client.
  await syncLaunches(servers);
  const reports = await pLimit(STARTS_AT_ONCE).map(installed, async (server) => {
    const checks = Object.entries(await diagnose(server, { ...options, hiveVersion }));
    return {
      name: server.name,
      checks: checks.map(([check, { status, note }]) => ({ check, status, note })),
      unchecked: checks.filter(([, { isUnchecked }]) => isUnchecked).map(([check]) => `${server.name} (${check})`),
      findings: checks.flatMap(([, check]) => check.findings),
    };
  });

  const policy = diagnosePolicy();
  // The checks rewrite `installed.json`, and so make it private.
  const general = [
    ...policy.findings,
    ...indexFindings,
    ...privacyFindings(),
    ...(await npmDateFindings()),
    ...agentFindings("."),
  ];
  const findings = [...reports.flatMap((report) => report.findings), ...general];
  const sections = () =>
    reports.flatMap(({ name, checks, findings }) => {
      const rows = checks.map(({ check, status, note }) => [status, check, truncate(note, 200)]);
      return [`${oneLine(name)}\n${table(rows, "  ")}`, formatFindings(findings)];
    });
  const disabled = servers.filter((server) => !installed.includes(server)).map(({ name }) => `${name} (disabled)`);
  const unchecked = [...reports.flatMap((report) => report.unchecked), ...disabled];
  const closing = [
    ...policy.lines,
    ...(unchecked.length > 0 ? [oneLine(`Not checked: ${listed(unchecked)}.`)] : []),
    `${counted(reports.length, "server")} checked: ${tallyFindings(findings)}.`,
  ].join("\n");
  return {
    json: { servers: reports.map(({ name, checks }) => ({ name, checks })), policies: policy.paths, findings },
    text: () => [...sections(), formatFindings(general), closing].filter(Boolean).join("\n\n"),
    failed: hasErrors(findings),
  };
}
