import pLimit from "p-limit";
import { PROBES_AT_ONCE } from "../../catalog/health.ts";
import { tryDraft } from "../../catalog/init/try-draft.ts";
import { type Finding, FindingError, isError, messageOf } from "../../findings/finding.ts";
import type { Contract, Lock } from "../../formats/types.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { healthFrom } from "../../probe/verdict.ts";
import { requireSandbox } from "../../process/sandbox.ts";
import { internalFault, type Reason, reasonOf, type Setback } from "./setback.ts";
import type { Candidate } from "./vet.ts";

/** What came of starting a candidate. In the workflow, it comes from a job that ran a stranger's code. */
export type Trial = { name: string } & (
  | (Reason & { state: Setback["state"] })
  | {
      state: "passing" | "auth_required";
      /** Set when the server speaks SSE where the record says Streamable HTTP, or the other way round. */
      hasOtherTransport: boolean;
      /** The variables that the server asked for, and that the record does not declare. */
      variables: string[];
      contract?: Contract;
      lock?: Lock;
    }
);

export interface Tried {
  candidate: Candidate;
  trial: Trial;
}

const START_ADVICE =
  "It must list its tools with no network and with fake credentials. Declare the arguments and variables that it needs in server.json, with a `placeholder` for a value whose form it checks.";

function stateOf(failure: Finding, isRemote: boolean): Setback["state"] {
  if (healthFrom(failure).state === "unchecked") return "postponed";
  const { code, http_status = 0 } = failure;
  const isDown = code === "PROBE_UNREACHABLE" || code === "PROBE_TIMEOUT" || http_status >= 500 || http_status === 429;
  return isRemote && isDown ? "unreachable" : "refused";
}

async function tryCandidate({ manifest: { name }, draft, pin }: Candidate, options: ProbeOptions): Promise<Trial> {
  try {
    const tried = await tryDraft({ ...draft, startAdvice: START_ADVICE }, { ...options, pin });
    const { health, contract, lock } = tried.probed;
    if (health.state === "unchecked") {
      const { code = "PROBE_NOT_RUN", reason = "" } = health;
      // A private address, or a host that the user must choose, is the record's own fault.
      if (code === "PROBE_NOT_RUN" && !draft.block.command)
        return {
          name,
          state: "refused",
          code,
          reason,
          fix: "Give it a fixed, public URL, or submit the entry yourself.",
        };
      return { name, state: "postponed", code: code as Reason["code"], reason, fix: "Nothing: it is tried again." };
    }
    const isEmpty = tried.probed.findings.find(({ code }) => code === "PROBE_NO_TOOLS");
    if (isEmpty) return { name, state: "refused", ...reasonOf(isEmpty) };
    return {
      name,
      state: contract ? "passing" : "auth_required",
      hasOtherTransport: tried.draft.transport !== draft.transport,
      variables: tried.draft.credentials.slice(draft.credentials.length).map(({ env_var }) => env_var),
      contract,
      lock,
    };
  } catch (cause) {
    const failure = cause instanceof FindingError && cause.findings.find(isError);
    if (!failure) return { name, state: "postponed", ...internalFault(messageOf(cause)) };
    return { name, state: stateOf(failure, !draft.block.command), ...reasonOf(failure) };
  }
}

/** Starts each candidate in the sandbox, as `init` would, several at a time. It writes nothing. */
export async function tryCandidates(candidates: Candidate[], options: ProbeOptions): Promise<Tried[]> {
  if (candidates.some(({ draft }) => draft.block.command)) await requireSandbox();
  const limit = pLimit(PROBES_AT_ONCE);
  // Screening has left out the remote servers that this run may not reach, and no candidate has `probe.network`.
  const start = (candidate: Candidate) => limit(tryCandidate, candidate, { ...options, allowNetwork: true });
  return Promise.all(
    candidates.map(async (candidate) => {
      const first = await start(candidate);
      // A refusal lasts, so one that a busy machine could have caused is tried again, at the back of the queue.
      const mayBeChance = first.state === "refused" && ["PROBE_TIMEOUT", "INSTALL_FAILED"].includes(first.code);
      return { candidate, trial: mayBeChance ? await start(candidate) : first };
    }),
  );
}
