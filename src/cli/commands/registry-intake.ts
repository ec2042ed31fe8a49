import { applyChanges } from "../../catalog/upstream/pull.ts";
import { usageError } from "../../findings/finding.ts";
import { counted, oneLine } from "../../findings/text.ts";
import { readSettings, requireRegistryRoot } from "../../formats/registry-folder.node.ts";
import { admitAll } from "../../review/intake/admit.ts";
import { planIntake, screenSource } from "../../review/intake/plan.ts";
import { remember, resultOf } from "../../review/intake/remember.ts";
import type { Setback } from "../../review/intake/setback.ts";
import { tryCandidates } from "../../review/intake/trial.ts";
import { type Outcome, progress, withFindings } from "../outcome.ts";

interface Options {
  from: string;
  limit?: number;
  write?: boolean;
  allowNetwork?: boolean;
  root?: string;
}

function sortSetbacks(setbacks: Setback[]) {
  const shown = ({ source, reason, code, fix }: Setback) => ({ source, reason, code, fix });
  const refused = setbacks.filter(({ state }) => state === "refused").map(shown);
  const postponed = setbacks.filter(({ state }) => state !== "refused").map(shown);
  const lines = () => [
    ...refused.map(({ source, reason }) => oneLine(`refused ${source}: ${reason}`)),
    ...postponed.map(({ source, reason }) => oneLine(`postponed ${source}: ${reason}`)),
  ];
  return { refused, postponed, lines };
}

async function screenOnly(root: string, now: Date, { from, write }: Options): Promise<Outcome> {
  if (write) throw usageError("--limit 0 only screens, so there is nothing to write", "Leave out --write.");
  const { screened, setbacks, remembered, findings } = await screenSource({ root, now, from });
  const { lines, ...notTaken } = sortSetbacks(setbacks);
  return withFindings(findings, { added: [], ...notTaken, retired: [], remembered, to_try: screened.length }, () =>
    [...lines(), `${counted(screened.length, "record")} would be tried.`].join("\n"),
  );
}

export async function run(options: Options): Promise<Outcome> {
  const root = requireRegistryRoot(options.root);
  const now = new Date();
  if (options.limit === 0) return screenOnly(root, now, options);

  const plan = await planIntake({ ...options, root, now });
  const privateHosts = readSettings(root).private_hosts;
  const tried = await tryCandidates(plan.candidates, { now, privateHosts, onProgress: progress });
  const result = resultOf(root, now, plan, { ...(await admitAll(root, now, tried)), areProposed: false });
  if (options.write) {
    for (const { files } of [...result.admitted, ...plan.retirements]) applyChanges(root, files);
    remember(root, now, result);
  }

  const added = result.admitted.map(({ manifest }) => manifest.name);
  const retired = plan.retirements.map(({ files: _, ...retirement }) => retirement);
  const { lines, refused, postponed } = sortSetbacks(result.setbacks);
  const { remembered, position, findings } = plan;
  return withFindings(findings, { added, refused, postponed, retired, remembered }, () =>
    [
      ...lines(),
      ...retired.map(({ name, reason }) => `retired ${name}: ${reason}`),
      ...result.admitted.map(({ manifest, source }) => `added ${manifest.name}, from ${source}`),
      `${added.length} added, ${refused.length} refused, ${postponed.length} postponed and ${retired.length} retired.`,
      ...(remembered > 0 ? [`Skipped ${counted(remembered, "record")} that did not change since an earlier run.`] : []),
      ...(options.write ? [] : ["Nothing was written: add --write."]),
      ...(options.write && position ? ["The source has more: run it again to go on."] : []),
    ].join("\n"),
  );
}
