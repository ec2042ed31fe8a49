import { setTimeout as delay } from "node:timers/promises";
import { type Finding, warning } from "../../findings/finding.ts";
import { counted } from "../../findings/text.ts";
import type { Contract, Manifest, Tool } from "../../formats/types.ts";
import type { Connection } from "../../mcp/connect.ts";
import type { StartOptions } from "../../mcp/start.ts";
import { NO_HOSTS } from "../../process/guard/policy.ts";
import { isSandboxed, type ProbeOptions } from "../probe-options.ts";
import type { Workspace } from "../workspace.ts";
import type { Evidence } from "./evidence.ts";
import { runExamples } from "./examples.ts";
import { isCallersHost, judgeLookups, type Lookups } from "./lookups.ts";
import { makeUpCalls } from "./made-up-calls.ts";

/** A look-up that nothing waits for, as telemetry's, needs a moment to arrive. */
const SETTLE_MS = 100;
const MAX_NAMES = 1000;

/** Why this probe must call no tool, if it must not. */
function reasonNotToCall(manifest: Manifest, options: ProbeOptions): { because: string; fix: string } | undefined {
  if (!manifest[manifest.transport.default]?.command) return { because: "it is remote", fix: "Remove them." };
  if (Object.keys(options.env ?? {}).length > 0)
    return { because: "it has a real value", fix: "Run `hive-mcp test --sandbox` without --env." };
  if (!isSandboxed(options))
    return { because: "it is not in the sandbox", fix: "Run `hive-mcp test --sandbox` on Linux." };
  return undefined;
}

/** What a probe does with a server after it has listed it: it runs the examples, and watches what is looked up. */
export class Trial {
  readonly evidence: Evidence = {};
  readonly findings: Finding[] = [];
  /** Whether a tool looked up a host that a made-up argument named. */
  takesAnyHost = false;
  readonly #manifest: Manifest;
  readonly #recorded: Contract | undefined;
  readonly #workspace: Workspace;
  readonly #options: ProbeOptions;
  #lookups: Lookups | undefined;
  #phase: keyof Lookups = "at_start";

  constructor(entry: { manifest: Manifest; contract?: Contract }, workspace: Workspace, options: ProbeOptions) {
    this.#manifest = entry.manifest;
    this.#recorded = entry.contract;
    this.#workspace = workspace;
    this.#options = options;
  }

  /** Gives a sandbox that has no network a DNS stub, which answers nothing. Without that, no call is made up. */
  watch(start: StartOptions): StartOptions {
    const { sandbox } = start;
    const [manifest, options] = [this.#manifest, this.#options];
    if (!sandbox || sandbox.network || options.skipsObservation || reasonNotToCall(manifest, options)) return start;
    const lookups: Lookups = { at_start: new Set(), in_calls: new Set() };
    this.#lookups = lookups;
    const onLookup = (host: string) => lookups[this.#phase].size < MAX_NAMES && lookups[this.#phase].add(host);
    return { ...start, sandbox: { ...sandbox, network: { ...NO_HOSTS, onLookup } } };
  }

  async run(connection: Connection, tools: readonly Tool[], timeoutMs: number): Promise<void> {
    const manifest = this.#manifest;
    const { values, cwd, scrub } = this.#workspace;
    const lookups = this.#lookups;
    const obstacle = reasonNotToCall(manifest, this.#options);
    if (obstacle) {
      if (manifest.examples?.length) this.findings.push(examplesNotRun(manifest.examples.length, obstacle));
      return;
    }
    if (lookups) await delay(SETTLE_MS);
    this.#phase = "in_calls";
    const { results, failure } = await runExamples(connection, manifest, { values, cwd, scrub, timeoutMs });
    this.evidence.examples = results;
    if (failure) this.findings.push(failure);
    if (!lookups) return;

    // These come last, because a server may not survive them.
    if (!failure) await makeUpCalls(connection, tools, manifest.tools);
    await delay(SETTLE_MS);
    const { observed, findings } = judgeLookups(lookups, manifest, values, this.#recorded?.observed);
    this.evidence.observed = observed;
    this.takesAnyHost = [...lookups.in_calls].some(isCallersHost);
    this.findings.push(...findings);
  }
}

const examplesNotRun = (count: number, { because, fix }: { because: string; fix: string }): Finding =>
  warning("PROBE_EXAMPLES_NOT_RUN", {
    at: ["examples"],
    what: `The server starts, but its ${counted(count, "example")} did not run, because ${because}`,
    why: "A tool is called only in the sandbox, with fake credentials.",
    fix,
  });
