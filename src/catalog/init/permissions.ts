import { startsContainer } from "../../ecosystems/package-command.ts";
import { warning } from "../../findings/finding.ts";
import { listed, quoted, truncate } from "../../findings/text.ts";
import type { Manifest, Permissions } from "../../formats/types.ts";
import { isSecret } from "../../launch/credentials.ts";
import { hostsAreSound } from "../../manifest/rules/permissions.ts";
import { type ProbeResult, probeEntry } from "../../probe/probe.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { withEvidence } from "../../probe/trial/evidence.ts";
import { sandboxProblem } from "../../process/sandbox.ts";
import { composeManifest } from "./compose.ts";
import type { Draft } from "./draft.ts";

/** A first probe outside the sandbox, or with a real value, has observed nothing, so the same release is started again. */
async function observedProbe(manifest: Manifest, first: ProbeResult, options: ProbeOptions): Promise<ProbeResult> {
  if (first.evidence?.observed || (await sandboxProblem("guarded"))) return first;
  const own = options.own && { ...options.own, sandbox: true };
  return probeEntry({ manifest, contract: first.contract, lock: first.lock }, { ...options, own, env: undefined });
}

function permissionsFor(manifest: Manifest, hosts: string[], takesAnyHost: boolean, now: Date): Permissions {
  // A key is for some service, so "no network" would be false, and would break the server for its users.
  const hasUnseenService =
    hosts.length === 0 && manifest.credentials?.some((one) => one.kind !== "path" && isSecret(one));
  if (takesAnyHost || hasUnseenService) return { hosts: "any" };
  // Such as a cloud's metadata service, which no entry may ask for.
  const isRefused = (host: string) =>
    hostsAreSound({ ...manifest, permissions: { hosts: [host] } }, { now }).some(
      ({ severity }) => severity === "error",
    );
  const blocked = hosts.filter(isRefused);
  return { hosts: hosts.filter((host) => !blocked.includes(host)), ...(blocked.length > 0 && { blocked }) };
}

/** Drafts `permissions` from what the server looks up in the sandbox. Where that cannot be seen, it drafts none. */
export async function withDraftedPermissions(
  tried: { draft: Draft; probed: ProbeResult },
  options: ProbeOptions,
): Promise<{ draft: Draft; probed: ProbeResult }> {
  const { draft, probed } = tried;
  if (!probed.contract || !draft.block.command || startsContainer(draft.block)) return tried;
  const manifest = composeManifest(draft, draft.details);
  const { evidence: { observed } = {}, takesAnyHost = false } = await observedProbe(manifest, probed, options);
  if (!observed) return tried;

  const hosts = [...observed.at_start, ...observed.in_calls];
  const seen = takesAnyHost ? ["a host that its caller names"] : hosts.map(quoted);
  const note = warning("INIT_DRAFT_PERMISSIONS", {
    at: ["permissions"],
    what: `The permissions are a draft: the server looked up ${truncate(listed(seen), 500) || "no host"} in the sandbox`,
    why: "It will be confined to them. Only its start and a few read-only calls were seen, and no file.",
    fix: 'List every host and all the "files" that it needs, and move telemetry to "blocked".',
  });
  const permissions = permissionsFor(manifest, hosts, takesAnyHost, options.now);
  return {
    draft: { ...draft, permissions, findings: [...draft.findings, note] },
    probed: { ...probed, contract: withEvidence(probed.contract, { observed }) },
  };
}
