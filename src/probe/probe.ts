import { lintContract } from "../contract/lint.ts";
import { type Scrub, scrubFinding, scrubJson } from "../contract/scrub.ts";
import { prepareTokenizer } from "../contract/tokens.node.ts";
import { installPackage } from "../ecosystems/install.node.ts";
import type { Installed, InstallRequest } from "../ecosystems/installed.ts";
import { packagesIn } from "../ecosystems/lock.ts";
import type { ExactPackage } from "../ecosystems/osv.node.ts";
import { dateFlagOf, type PackageCommand, packageCommandOf } from "../ecosystems/package-command.ts";
import { formatPackageSpec } from "../ecosystems/package-spec.ts";
import { type Finding, FindingError, isError, warning } from "../findings/finding.ts";
import { timestamp } from "../formats/json-value.ts";
import type { Contract, Health, Lock, Manifest, Tool, ToolChange } from "../formats/types.ts";
import { blocksOf, launchedPackage } from "../launch/blocks.ts";
import { contractFits } from "../manifest/rules/contract.ts";
import { DEFAULT_TIMEOUT_MS } from "../mcp/connect.ts";
import { requireSandbox } from "../process/sandbox.ts";
import { removeFolder } from "../process/temp-folders.ts";
import { type Observation, observe } from "./observe.ts";
import { obstacleTo } from "./obstacles.ts";
import { probeLaunch } from "./probe-launch.ts";
import { isSandboxed, type ProbeOptions } from "./probe-options.ts";
import { makeContract } from "./record.ts";
import { type Evidence, evidenceToRecord, withEvidence } from "./trial/evidence.ts";
import { Trial } from "./trial/trial.ts";
import { withVariants } from "./variants.ts";
import { changesFrom, classifyFailure, driftFinding, healthFrom } from "./verdict.ts";
import { makeWorkspace } from "./workspace.ts";

export interface ProbedEntry {
  manifest: Manifest;
  contract?: Contract;
  /** Needed when the contract has a `tree_digest`. */
  lock?: Lock;
}

/** Plain JSON, with no path of this machine and no real value in it. */
export interface ProbeResult {
  health: Health;
  /** The tools that it listed, also when some others were malformed. */
  tools: Tool[];
  /** What it saw, when the state is `passing` or `drifted`. It is fit to record unless the lint found an error. */
  contract?: Contract;
  /** How the tools differ from the record, or with none, from the manifest's names. */
  changes: ToolChange[];
  /** What this run saw, whatever the state. The contract can keep an earlier result in place of a new one. */
  evidence?: Evidence;
  /** Whether a tool looked up a host that its caller named. */
  takesAnyHost?: boolean;
  /** The tree that was installed, whose digest is `contract.package.tree_digest`. */
  lock?: Lock;
  /** The installed tree, the package included. */
  dependencies: ExactPackage[];
  serverInfo?: Observation["serverInfo"];
  /** The lint's have `at` into `contract`. An error of the lint does not change the state. */
  findings: Finding[];
}

/** Installs, starts, lists and tries an entry's default transport. It throws only for a fault of ours, such as no sandbox. */
export async function probeEntry(entry: ProbedEntry, options: ProbeOptions): Promise<ProbeResult> {
  const { manifest } = entry;
  const obstacle = obstacleTo(manifest, options);
  if (obstacle) return notListed(obstacle);
  const block = manifest[manifest.transport.default];
  const started = packageCommandOf(block);
  // A package that only another transport runs is not started, but it is published too, so it needs its pin.
  const command = started ?? blocksOf(manifest).flatMap(([, other]) => packageCommandOf(other) ?? [])[0];
  if ((command || block?.command) && isSandboxed(options)) await requireSandbox();

  const workspace = makeWorkspace(manifest, options, started !== undefined);
  let installed: Installed | undefined;
  try {
    if (command) {
      const pin = options.pin ?? pinFor(entry, command, options.now);
      const spec = { ...launchedPackage(manifest), ...command.spec };
      const release = formatPackageSpec({ ...spec, version: pin.version ?? spec.version });
      options.onProgress?.(`Installing ${options.packageFile ?? release}`);
      prepareTokenizer();
      installed = await installPackage({
        command: { ...command, spec },
        pin,
        lock: pin.tree_digest ? entry.lock : undefined,
        file: options.packageFile,
        folder: workspace.packageFolder,
        sandbox: isSandboxed(options),
        runScripts: manifest.probe?.install_scripts,
        allowNetwork: options.allowNetwork,
        privateHosts: options.privateHosts,
      });
    }
    options.onProgress?.(`${block?.command ? "Starting" : "Connecting to"} ${manifest.name}`);
    const timeoutMs = options.timeoutMs ?? ((manifest.probe?.timeout_seconds ?? 0) * 1000 || DEFAULT_TIMEOUT_MS);
    const launch = () => probeLaunch(manifest, started && installed, workspace, options);
    const trial = new Trial(entry, workspace, options);
    const observation = await observe(await launch(), timeoutMs, trial);
    const listing = await withVariants(observation.listing, entry.contract, launch, timeoutMs);
    return judge(entry, { ...observation, listing }, trial, installed, workspace.scrub);
  } catch (cause) {
    if (!(cause instanceof FindingError && cause.findings[0])) throw cause;
    const failure = classifyFailure(scrubFinding(cause.findings[0], workspace.scrub), entry, installed, options);
    return { ...notListed(failure), lock: installed?.lock, dependencies: packagesIn(installed?.lock) };
  } finally {
    removeFolder(workspace.root);
  }
}

/** The contract's pin while it still fits the manifest. Otherwise the manifest's own date, or now. */
function pinFor({ manifest, contract }: ProbedEntry, command: PackageCommand, now: Date): InstallRequest["pin"] {
  const written = dateFlagOf(command)?.value;
  const date = written && timestamp(new Date(written));
  const pin = contract && contractFits(manifest, contract) ? contract.package : undefined;
  return pin && (date ?? pin.resolved_at) === pin.resolved_at ? pin : { resolved_at: date ?? timestamp(now) };
}

function notListed(finding: Finding): ProbeResult {
  return { health: healthFrom(finding), tools: [], changes: [], dependencies: [], findings: [finding] };
}

function judge(
  entry: ProbedEntry,
  observation: Observation,
  { evidence, findings: ofTrial, takesAnyHost }: Trial,
  installed: Installed | undefined,
  scrub: Scrub,
): ProbeResult {
  const { findings: unscrubbed, protocol_version, ...offered } = observation.listing;
  const faults = [...unscrubbed.map((finding) => scrubFinding(finding, scrub)), ...ofTrial];
  const listed = makeContract({ protocol_version, ...scrubJson(offered, scrub) }, installed?.package);
  const contract = withEvidence(listed, evidenceToRecord(entry.manifest, entry.contract, { ...listed, ...evidence }));
  const failure = faults.find(isError);
  const changes = failure ? [] : changesFrom(entry.manifest, entry.contract, contract);
  const drift = changes.length > 0 ? driftFinding(changes, entry.contract !== undefined) : undefined;
  const decisive = failure ?? drift;
  const isEmpty = !failure && contract.tools.length === 0 && !contract.prompts && !contract.resources;
  return {
    health: { ...(decisive ? healthFrom(decisive) : { state: "passing" }), start_ms: observation.startMs },
    tools: contract.tools,
    ...(!failure && { contract }),
    changes,
    evidence,
    takesAnyHost,
    lock: installed?.lock,
    dependencies: packagesIn(installed?.lock),
    serverInfo: scrubJson(observation.serverInfo, scrub),
    findings: [...faults, ...(drift ? [drift] : []), ...(isEmpty ? [offersNothing()] : []), ...lintContract(contract)],
  };
}

const offersNothing = (): Finding =>
  warning("PROBE_NO_TOOLS", {
    what: "The server offers no tools, prompts or resources",
    why: "An agent would get nothing from it.",
    fix: "Add the argument or the credential that turns its tools on, and check that it declares the `tools` capability.",
  });
