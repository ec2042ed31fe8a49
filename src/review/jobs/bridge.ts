import * as z from "zod/mini";
import { type Finding, warning } from "../../findings/finding.ts";
import { parseOrUndefined, toJsonText } from "../../formats/json-value.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";
import { BRIDGE_NAME } from "../../launch/bridge.ts";
import { BRIDGE_PIN_FILE, findBridgeBump, readBridgePin } from "../bump/bridge.ts";
import { propose } from "../github/proposals.ts";
import { code, paragraphs } from "../report/markdown.ts";
import { refusedArtifact } from "./artifacts.ts";
import { jobGitHub } from "./github.ts";
import { type Job, setOutput, variable } from "./job.ts";
import { pushFiles } from "./push.ts";

/** The underscore keeps this apart from the branch of any entry. */
const BRANCH = "bump/_bridge";

/** It comes from a job that ran the new release, and goes into every remote entry's command line. */
const ProposedPin = z.object({
  version: z.string().check(z.regex(/^\d{1,9}\.\d{1,9}\.\d{1,9}$/)),
  resolved_at: z.iso.datetime(),
});

/** Sets the output `pin` when a newer release of the bridge passes. */
export async function probeBridge({ root, now, log }: Job): Promise<Finding[]> {
  const current = readBridgePin(root);
  if (!current) return [];
  const { state, reason, pin } = await findBridgeBump(current, { now });
  log(`${BRIDGE_NAME}: ${state} ${reason}`);
  if (pin) setOutput("pin", JSON.stringify(pin));
  if (state !== "refused") return [];
  const [why, fix] = [`The pin stays at ${current.version}.`, "Check its release notes against src/launch/bridge.ts."];
  return [warning("PROBE_BRIDGE_REFUSED", { what: `The newer ${BRIDGE_NAME} was refused. ${reason}`, why, fix })];
}

export async function proposeBridge({ root, log }: Job): Promise<Finding[]> {
  const current = readBridgePin(root);
  const pin = ProposedPin.safeParse(parseOrUndefined(variable("BRIDGE_PIN"))).data;
  if (!current || !pin) return [refusedArtifact("The bridge's job left no well-formed pin")];
  const title = `Bump ${BRIDGE_NAME} to ${pin.version}`;
  const body = paragraphs([
    `The bridge moves from ${code(current.version)} to ${code(pin.version)}, with dependencies as of ${code(pin.resolved_at)}.`,
    "In the sandbox it carried a tool list and a header over Streamable HTTP, and OSV reports no malware in its tree. SSE and browser sign-in were not tried.",
    "It handles users' tokens for every remote entry, so read its release notes. Publish rewrites the index after the merge.",
  ]);
  const push = () => pushFiles(root, "HEAD", { branch: BRANCH, title }, { [BRIDGE_PIN_FILE]: toJsonText(pin) });
  const proposal = { branch: BRANCH, key: pin.version, title, body, push };
  if (await propose(jobGitHub(), readSettings(root).branch, proposal)) log(title);
  return [];
}
