import { existsSync, realpathSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { packageCommandOf, startsContainer } from "../../ecosystems/package-command.ts";
import { type Finding, isError, usageError } from "../../findings/finding.ts";
import { counted, firstSentence, listed, oneLine, truncate, withCommas } from "../../findings/text.ts";
import { shownPath, writeTextFile } from "../../formats/files.node.ts";
import { getOwnProperty, timestamp } from "../../formats/json-value.ts";
import type { Contract, Lock } from "../../formats/types.ts";
import { checkLock } from "../../manifest/check-lock.node.ts";
import { type Entry, manifestPathOf, readEntry } from "../../manifest/entry.node.ts";
import { type ProbeResult, probeEntry } from "../../probe/probe.ts";
import { toolSummaries, withToolSummaries } from "../../probe/record.ts";
import { withoutEvidence } from "../../probe/trial/evidence.ts";
import { writeRecord } from "../../probe/write-record.ts";
import { sandboxProblem } from "../../process/sandbox.ts";
import { checkAsAuthor, type FailOn, versionAdvice } from "../../review/author-check.ts";
import { nextRelease } from "../../review/bump/edit.ts";
import { differ, withoutTreeDigest } from "../../review/comparison.ts";
import { progress, withFindings } from "../outcome.ts";

interface Options {
  write?: boolean;
  update?: boolean;
  failOn?: FailOn;
  package?: string;
  timeout?: number;
  env?: string[];
  sandbox?: boolean;
  allowNetwork?: boolean;
}

export async function run(path: string, options: Options) {
  const env = Object.fromEntries((options.env ?? []).map(parseVariable));
  const entry = options.write ? entryToRecord(path) : readEntry(path);
  const packageFile = options.package === undefined ? undefined : packageFileFor(entry, options.package);
  const now = new Date();
  const sandbox = options.sandbox ?? (await wantsSandbox(entry, options));
  if (sandbox && !options.sandbox)
    progress("Using the sandbox, to check its permissions and examples (--no-sandbox turns it off)");
  const probed = await probeEntry(entry, {
    now,
    own: { folder: commandFolder(entry), sandbox },
    allowNetwork: options.allowNetwork,
    timeoutMs: options.timeout && options.timeout * 1000,
    env,
    pin: options.update || packageFile ? { resolved_at: timestamp(now) } : undefined,
    packageFile,
    onProgress: progress,
  });

  const isDrift = ({ code }: Finding) => code === "PROBE_DRIFT";
  const others = probed.findings.filter((finding) => !isDrift(finding));
  const { contract, tools, changes, evidence } = probed;
  const files = options.write && contract && !others.some(isError) ? record(path, entry, contract, probed.lock) : [];
  const { state, code, reason } = files.length
    ? { state: "passing", code: undefined, reason: undefined }
    : probed.health;

  const next = files.length > 0 && contract ? versionNeeded(entry, contract, probed.lock) : undefined;
  const check = options.failOn && checkAsAuthor(entry, probed, options.failOn);
  const facts = { package: contract?.package, protocol_version: contract?.protocol_version, tokens: contract?.tokens };
  const json = {
    state,
    code,
    reason,
    start_ms: probed.health.start_ms,
    ...facts,
    tools,
    changes,
    observed: evidence?.observed,
    examples: evidence?.examples,
    files,
    needs_version: next?.version,
    ...check,
  };
  return withFindings(check?.findings ?? (files.length ? others : probed.findings), json, () =>
    [
      ...toolLines(probed),
      ...evidenceLines(probed),
      ...(files.length && entry.contract ? changes.map(({ tool, text }) => `Changed: ${tool} ${text}`) : []),
      `${entry.manifest.name} is ${state}${summaryOf(probed)}`,
      ...(options.write ? [files.length ? `Recorded in ${listed(files)}` : "Nothing was recorded."] : []),
      ...(next ? [next.advice] : []),
      ...(check && contract ? [versionAdvice(check)] : []),
    ].join("\n"),
  );
}

/** Examples and permissions can be checked only in the sandbox. A real value, or the network, is asked for outside it. */
async function wantsSandbox({ manifest }: Entry, { env, allowNetwork }: Options): Promise<boolean> {
  const hasClaims = manifest.permissions !== undefined || Boolean(manifest.examples?.length);
  return (
    hasClaims && !env?.length && (!manifest.probe?.network || !!allowNetwork) && !(await sandboxProblem("guarded"))
  );
}

function packageFileFor({ manifest }: Entry, file: string): string {
  const block = manifest[manifest.transport.default];
  if (!block || !packageCommandOf(block) || startsContainer(block))
    throw usageError("--package needs a manifest that starts its server with npx or uvx", "Leave --package out.");
  if (statSync(file, { throwIfNoEntry: false })?.isFile()) return resolve(file);
  throw usageError(`There is no file ${file}`, "Pack the release first, with `npm pack` or `uv build`.");
}

/** The gate refuses a changed record unless the entry's version rises far enough. A first record or lock is no change. */
function versionNeeded(entry: Entry, contract: Contract, lock: Lock | undefined) {
  const { manifest, contract: recorded } = entry;
  const current = entry.lock ? contract : withoutTreeDigest(contract);
  if (!recorded || !differ(withoutEvidence(recorded), withoutEvidence(current))) return undefined;
  const { bump, version } = nextRelease(entry, contract, lock);
  const size = bump === "major" ? "breaking (major)" : bump === "none" ? "patch" : bump;
  const advice = `This is a ${size} change. If ${manifest.version} is the published version, write "version": "${version}" in the manifest.`;
  return { version, advice };
}

/** The message does not repeat the text, which may be a secret. */
export function parseVariable(text: string): [string, string] {
  const [, name = "", given] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
  const value = given ?? getOwnProperty(process.env, name);
  if (value !== undefined) return [name, value];
  throw usageError("--env has no value", "Write --env NAME=value, or --env NAME for a variable that is set.");
}

/** A command that names a file beside its manifest runs there, and any other where the user stands. */
function commandFolder({ manifest, folder }: Entry): string {
  const { command = "", args = [] } = manifest[manifest.transport.default] ?? {};
  const isBeside = (word: string) =>
    /^[\w.][\w ./\\-]{0,200}$/.test(word) && statSync(join(folder, word), { throwIfNoEntry: false })?.isFile();
  return realpathSync([command, ...args].some(isBeside) ? folder : resolve("."));
}

/** A lock that is missing or damaged is made again from the recorded version and date. */
function entryToRecord(path: string): Entry {
  const entry = readEntry(path, { ignoreLock: true });
  const { folder, contract } = entry;
  if (!contract?.package) return entry;
  const { lock } = checkLock({ folder, hasFile: existsSync(join(folder, "lock.json")) }, contract.package, "");
  if (lock) return { ...entry, lock };
  return { ...entry, contract: { ...contract, package: { ...contract.package, tree_digest: undefined } } };
}

function record(path: string, entry: Entry, contract: Contract, lock: Lock | undefined): string[] {
  const { folder, manifest, contract: earlier, document } = entry;
  const files = writeRecord(folder, contract, lock);
  if (entry.lock && !lock) rmSync(join(folder, "lock.json"));
  const text = withToolSummaries(document.text, toolSummaries(manifest.tools, contract.tools, earlier?.tools));
  if (text === document.text) return files.map(shownPath);
  writeTextFile(manifestPathOf(path), text);
  return [...files, manifestPathOf(path)].map(shownPath);
}

function toolLines({ tools, contract }: ProbeResult): string[] {
  const width = Math.min(40, Math.max(...tools.map(({ name }) => name.length)));
  return tools.map(({ name, description = "" }) => {
    const cost = getOwnProperty(contract?.tokens.tools, name);
    const tokens = cost === undefined ? "" : `${withCommas(cost).padStart(6)} tokens  `;
    return `  ${oneLine(name).padEnd(width)}  ${tokens}${truncate(firstSentence(description), 70)}`.trimEnd();
  });
}

function evidenceLines({ evidence: { observed, examples = [] } = {} }: ProbeResult): string[] {
  const hosts = (names: string[]) => names.join(", ") || "nothing";
  return [
    ...examples.map(
      ({ tool, result }, index) => `Example ${index + 1} works: ${tool} → ${truncate(oneLine(result), 80)}`,
    ),
    ...(observed
      ? [`Looked up at start: ${hosts(observed.at_start)}`, `Looked up in calls: ${hosts(observed.in_calls)}`]
      : []),
  ];
}

function summaryOf({ contract, health }: ProbeResult): string {
  if (!contract) return "";
  const { package: pin, tools, prompts, resources, tokens, protocol_version } = contract;
  const parts = [
    pin && `${pin.name} ${pin.version}`,
    `${counted(tools.length, "tool")} (${counted(tokens.total, "token")})`,
    prompts && counted(prompts.length, "prompt"),
    resources && counted(resources.length, "resource"),
    `protocol ${protocol_version}`,
    `listed in ${withCommas(health.start_ms ?? 0)} ms`,
  ];
  return `: ${parts.filter(Boolean).join(", ")}`;
}
