import { type Finding, FindingError, hasErrors, warning } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import { type ProbeResult, probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { composeManifest } from "./compose.ts";
import { variablesAskedFor, withCredentials } from "./credentials.ts";
import type { Draft } from "./draft.ts";

/** The probe's own advice refers to a manifest, which does not exist yet. */
const ADVICE: Partial<Record<Finding["code"], string>> = {
  PROBE_EXITED:
    "Read its output. Give it arguments after --, and declare a variable with --credential NAME. Add --example NAME=VALUE if it checks the value's form, or --env NAME if it needs the real one.",
  PROBE_TIMEOUT: "It may need an argument such as --stdio: give it after --. If it is only slow, raise --timeout.",
};

const advised = (failure: Finding, { block, startAdvice }: Draft): Finding => ({
  ...failure,
  fix: (block.command && ADVICE[failure.code] && (startAdvice ?? ADVICE[failure.code])) || failure.fix,
});

/** A server may name its variables one at a time, each as it exits. */
const MAX_RESTARTS = 4;

/** The undeclared variables that a local server needed in order to start. */
function missingVariables({ health, findings }: ProbeResult, { block, credentials }: Draft): string[] {
  const failure = findings.find(({ code }) => code === health.code && code.startsWith("PROBE_"));
  return block.command && health.state === "failing" ? variablesAskedFor(failure?.detail ?? "", credentials) : [];
}

function withVariables(draft: Draft, variables: string[]): Draft {
  const note = warning("INIT_NEEDS_VARIABLE", {
    at: ["credentials"],
    what: `The server asked for ${listed(variables)}, so the entry declares ${variables.length > 1 ? "them" : "it"}`,
    why: "A server sees only the variables that its entry declares.",
    fix: 'Describe each one. Set "secret" or "required" to false for one that is not secret or not required.',
  });
  return { ...withCredentials(draft, { credential: variables }), findings: [...draft.findings, note] };
}

function noContract(draft: Draft, { health }: ProbeResult): Finding {
  const variable = draft.credentials[0]?.env_var;
  const withKey = variable
    ? `To record them now, run \`hive-mcp test --write --env ${variable}\` on the entry.`
    : 'If it takes a key and not a browser sign-in, remove the entry, and add --header "Authorization: Bearer {API_TOKEN}" --env API_TOKEN.';
  return warning("INIT_NO_CONTRACT", {
    at: ["tools"],
    what: `The tools were not seen. ${health.reason}`,
    why: "The entry is written without tools or a contract.",
    fix: health.state === "auth_required" ? withKey : "Run `hive-mcp test --write` on the entry where it can start.",
  });
}

/** Starts the server, and returns the draft corrected by what was seen. Throws if the server fails. */
export async function tryDraft(written: Draft, options: ProbeOptions): Promise<{ draft: Draft; probed: ProbeResult }> {
  const probe = (draft: Draft) => probeEntry({ manifest: composeManifest(draft, draft.details) }, options);
  let draft = written;
  let probed = await probe(draft);
  if (probed.health.code === "PROBE_TRANSPORT_MISMATCH") {
    draft = { ...draft, transport: draft.transport === "sse" ? "http" : "sse" };
    probed = await probe(draft);
  }
  for (let restarts = 0; restarts < MAX_RESTARTS; restarts++) {
    const variables = missingVariables(probed, draft);
    if (variables.length === 0) break;
    draft = withVariables(draft, variables);
    probed = await probe(draft);
  }

  const { state, code } = probed.health;
  if (code === "INSTALL_UNAVAILABLE") throw new FindingError(probed.findings);
  if (state === "auth_required" && !draft.block.command && draft.credentials.length === 0)
    draft = { ...draft, auth: "oauth" };
  if (state === "auth_required" || state === "unchecked")
    return { draft, probed: { ...probed, findings: [noContract(draft, probed)] } };

  // A draft lists no tools, so drift means nothing here. The lint's warnings are reported when the files are validated.
  const findings = probed.findings.filter(({ code }) => code !== "PROBE_DRIFT");
  if (hasErrors(findings)) throw new FindingError(findings.map((finding) => advised(finding, draft)));
  return { draft, probed: { ...probed, findings: findings.filter(({ at }) => !at) } };
}
