import { existsSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod/mini";
import { outageIn, writeResults } from "../../catalog/health-record.ts";
import { buildIndex, indexText } from "../../catalog/index.ts";
import { type CatalogEntry, loadCatalog, readHistory } from "../../catalog/load.ts";
import { lintContract } from "../../contract/lint.ts";
import { type Finding, hasErrors } from "../../findings/finding.ts";
import { writeJsonFile, writeTextFile } from "../../formats/files.node.ts";
import { layout } from "../../formats/layout.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import { readEntry } from "../../manifest/entry.node.ts";
import { contractFindings } from "../../manifest/rules/contract.ts";
import { probeSubject } from "../comparison.ts";
import { lookUpAccounts, unrecordedLogin } from "../github/accounts.ts";
import { alertFor } from "../github/alerts.ts";
import { syncIssues } from "../github/issues.ts";
import { HealthArtifact, refusedArtifact } from "./artifacts.ts";
import { jobGitHub } from "./github.ts";
import type { Job } from "./job.ts";
import { lookUpNews, withNews } from "./package-news.ts";
import { pushToBranch } from "./push.ts";
import { collectShards, type Listed } from "./shards.ts";

interface Accepted {
  entry: Listed;
  result: z.infer<typeof HealthArtifact>[number];
}

/** Rejects a date in the future, which would block later runs, and an invalid contract, which would break the build. */
function isPlausible({ entry, result: { checked_at, contract } }: Accepted, now: Date): boolean {
  const faults = contract ? [...contractFindings(entry.manifest, contract, now, ""), ...lintContract(contract)] : [];
  return Date.parse(checked_at) <= now.getTime() && !hasErrors(faults);
}

function collect(job: Job, task: string): { accepted: Accepted[]; findings: Finding[] } {
  const { accepted, findings } = collectShards(job, task, HealthArtifact);
  const refused = accepted.filter((one) => !isPlausible(one, job.now));
  return {
    accepted: accepted.filter((one) => !refused.includes(one)),
    findings: [
      ...findings,
      ...refused.map(({ result }) => refusedArtifact(`The result for ${result.name} cannot be true`)),
    ],
  };
}

/** A merge may have changed or removed the entry while it was probed. */
function isEntryUnchanged(tree: string, { entry }: Accepted): boolean {
  const path = join(tree, layout.manifest(entry.manifest.name));
  return existsSync(path) && probeSubject(readEntry(path)) === probeSubject(entry);
}

/** Commits the results and the index, and returns the updated entries. */
async function record({ root, now }: Job, accepted: Accepted[], subject: string): Promise<CatalogEntry[]> {
  const { branch, private_hosts } = readSettings(root);
  const probed = accepted.map(({ entry: { manifest, contract, history }, result }) => ({
    manifest,
    pin: (contract ?? result.contract)?.package,
    dependencies: result.dependencies,
    history,
  }));
  const news = await lookUpNews(probed, private_hosts);
  const accounts = await lookUpAccounts(
    jobGitHub(),
    probed.flatMap((entry) => unrecordedLogin(entry) ?? []),
  );

  let entries: CatalogEntry[] = [];
  // Without `[skip ci]`, a push with the deploy key would start this workflow again.
  pushToBranch(root, branch, `${subject} [skip ci]`, (tree) => {
    const results = accepted.filter((one) => isEntryUnchanged(tree, one)).map(({ result }) => result);
    writeResults(tree, results);
    for (const { name } of results) {
      const history = readHistory(tree, name);
      if (!history) continue;
      const { manifest } = readEntry(join(tree, layout.manifest(name)), { ignoreLock: true });
      const maintainer = accounts.get(unrecordedLogin({ manifest, history }) ?? "") ?? history.maintainer;
      writeJsonFile(join(tree, layout.history(name)), { ...withNews(history, news.get(name) ?? {}, now), maintainer });
    }
    const catalog = loadCatalog(tree, new Date());
    writeTextFile(join(tree, layout.index), indexText(buildIndex(catalog)));
    entries = catalog.entries;
  });
  return entries;
}

/** Publishes the index even if the probes failed, because a withdrawal must not wait for them. */
export async function recordPublication(job: Job): Promise<Finding[]> {
  const { accepted, findings } = collect(job, "publish");
  const outage = outageIn(accepted.map(({ result }) => result));
  await record(job, outage ? [] : accepted, "Publish the index");
  return outage ? [outage, ...findings] : findings;
}

export async function recordHealth(job: Job): Promise<Finding[]> {
  const { accepted, findings } = collect(job, "health");
  const outage = outageIn(accepted.map(({ result }) => result));
  if (outage) return [outage, ...findings];

  const entries = await record(job, accepted, "Record the daily check");
  const changes = new Map(accepted.map(({ result }) => [result.name, result.changes]));
  const alerts = entries.map(
    ({ manifest, history }) => [manifest.name, alertFor(manifest, history, changes.get(manifest.name))] as const,
  );
  await syncIssues(jobGitHub(), new Map(alerts));
  // A missing shard fails the run. Otherwise nobody would notice that its entries were not checked.
  return findings.map((finding) => ({ ...finding, severity: "error" }));
}
