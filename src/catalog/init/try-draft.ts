import { error, type Finding, FindingError, hasErrors, warning } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import { type ProbeResult, probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { composeManifest } from "./compose.ts";
import { variablesAskedFor } from "./credentials.ts";
import type { Draft } from "./draft.ts";

/** The probe's advice is about a manifest, and there is none yet. */
const ADVICE: Partial<Record<Finding["code"], string>> = {
  PROBE_EXITED:
    "Read its output. Give it arguments after --, and declare a variable with --credential NAME. Add --example NAME=VALUE if it checks the value's form, or --env NAME if it needs the real one.",
  PROBE_TIMEOUT: "It may need an argument such as --stdio: give it after --. If it is only slow, raise --timeout.",
};

function explain(failure: Finding, { credentials, block }: Draft): Finding[] {
  const advised = { ...failure, fix: (block.command && ADVICE[failure.code]) || failure.fix };
  const variables = failure.code.startsWith("PROBE_") ? variablesAskedFor(failure.detail ?? "", credentials) : [];
  if (variables.length === 0 || !block.command) return [advised];
  return [
    advised,
    error("INIT_NEEDS_VARIABLE", {
      what: `The server seems to need ${listed(variables)}`,
      why: "It sees only the variables that its entry declares, and a probe gives those fake values.",
      fix: `Run the command again with ${variables.map((name) => `--credential ${name}`).join(" ")} (--setting, for one that is not secret).`,
    }),
  ];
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

/** Starts the server. Gives the draft as the server corrects it, and throws if the server is at fault. */
export async function tryDraft(written: Draft, options: ProbeOptions): Promise<{ draft: Draft; probed: ProbeResult }> {
  const probe = (draft: Draft) => probeEntry({ manifest: composeManifest(draft, draft.details) }, options);
  let draft = written;
  let probed = await probe(draft);
  if (probed.health.code === "PROBE_TRANSPORT_MISMATCH") {
    draft = { ...draft, transport: draft.transport === "sse" ? "http" : "sse" };
    probed = await probe(draft);
  }

  const { state, code } = probed.health;
  if (code === "INSTALL_UNAVAILABLE") throw new FindingError(probed.findings);
  if (state === "auth_required" && !draft.block.command && draft.credentials.length === 0)
    draft = { ...draft, auth: "oauth" };
  if (state === "auth_required" || state === "unchecked")
    return { draft, probed: { ...probed, findings: [noContract(draft, probed)] } };

  // A draft lists no tools, so every tool is news. The lint's warnings come again when the files are validated.
  const findings = probed.findings.filter(({ code }) => code !== "PROBE_DRIFT");
  if (hasErrors(findings)) throw new FindingError(findings.flatMap((finding) => explain(finding, draft)));
  return { draft, probed: { ...probed, findings: findings.filter(({ at }) => !at) } };
}
