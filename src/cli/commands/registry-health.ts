import { chosenNames, readEntries } from "../../catalog/chosen-entries.ts";
import { dateFindings, withDateChecks } from "../../catalog/date-check.ts";
import { type HealthResult, probeEntries, shardOf } from "../../catalog/health.ts";
import { outageIn, writeResults } from "../../catalog/health-record.ts";
import { hasErrors, isError } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { counted, oneLine, truncate, withCommas } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import { readSettings, requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import type { HealthState } from "../../formats/types.ts";
import { type Outcome, progress } from "../outcome.ts";

interface Options {
  root?: string;
  shard?: { index: number; count: number };
  write?: boolean;
  allowNetwork?: boolean;
  checkDates?: boolean;
}

const STATES: HealthState[] = ["passing", "drifted", "auth_required", "failing", "unchecked"];

export async function run(asked: string[], options: Options): Promise<Outcome> {
  const root = requireRegistryRoot(options.root);
  const names = shardOf(chosenNames(root, asked), options.shard ?? { index: 1, count: 1 });
  const now = new Date();
  const { entries, findings: unreadable } = readEntries(root, names);

  let done = 0;
  const privateHosts = readSettings(root).private_hosts;
  const probed = await probeEntries(entries, {
    now,
    allowNetwork: options.allowNetwork,
    privateHosts,
    onResult: (result) => progress(`[${++done}/${entries.length}] ${resultLine(result)}`),
  });
  const results = options.checkDates ? await withDateChecks(entries, probed, privateHosts) : probed;
  const outage = outageIn(results);
  const findings = [
    ...unreadable,
    ...results.flatMap(({ name, date_check }) => dateFindings(name, date_check)),
    ...(options.write ? writeResults(root, results) : outage ? [outage] : []),
  ];
  const unwell = results.filter(({ state }) => state === "failing" || state === "drifted");
  return {
    json: { results, findings },
    text: () => {
      const faults = unwell.flatMap(({ name, findings }) =>
        findings.filter(isError).map((fault) => ({ ...fault, file: layout.entry(name) })),
      );
      return [formatFindings([...faults, ...findings]), results.map(resultLine).join("\n"), tally(results)]
        .filter(Boolean)
        .join("\n\n");
    },
    failed: unwell.length > 0 || hasErrors(findings),
  };
}

function resultLine({ name, state, reason, start_ms = 0 }: HealthResult): string {
  return `${name}: ${state} (${reason ? truncate(oneLine(reason), 160) : `${withCommas(start_ms)} ms`})`;
}

function tally(results: HealthResult[]): string {
  const counts = STATES.map((state) => [results.filter((result) => result.state === state).length, state] as const);
  const found = counts.filter(([count]) => count > 0).map(([count, state]) => `${withCommas(count)} ${state}`);
  return [counted(results.length, "entry", "entries"), found.join(", ")].filter(Boolean).join(": ");
}
