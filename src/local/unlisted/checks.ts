// What a registry does for a listed server, done on this machine for an unlisted one.

import { toolsDigest } from "../../contract/digest.node.ts";
import { lintContract } from "../../contract/lint.ts";
import { countTokens } from "../../contract/tokens.node.ts";
import { packagesIn } from "../../ecosystems/lock.ts";
import { lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { asWarning, error, type Finding, FindingError, isError } from "../../findings/finding.ts";
import { firstSentence, quoted } from "../../findings/text.ts";
import { layout } from "../../formats/layout.ts";
import type { IndexEntry } from "../../formats/types.ts";
import { commandLine } from "../../launch/shell.ts";
import { unlistedIndex, unlistedPath } from "../index/cache.ts";
import { fetchLock } from "../index/lock.ts";
import { warningsOf } from "../index/withdrawals.ts";
import type { Consent, Dialogue } from "../install/dialogue.ts";
import type { InstallJob } from "../install/install.ts";
import { withoutSecrets } from "../servers/secrets.ts";
import { knownListing, type RegistryServer } from "../servers/servers.ts";
import { advisoryFindings } from "../servers/status.ts";
import { UNLISTED } from "../state/config.ts";
import type { KnownListing } from "../state/installation.ts";
import { appendLog } from "../state/log.ts";
import { writePrivateJson } from "../state/private-files.ts";
import { withProgram } from "./release.ts";

/** Asks OSV about every package of a release's tree. A report of malware is remembered, and stops an installed copy too. */
export async function lookUpTree(release: IndexEntry): ReturnType<typeof lookUpAdvisories> {
  const found = await lookUpAdvisories(packagesIn(await fetchLock(unlistedIndex(), release)));
  if (found.status === "found") warningsOf(UNLISTED)(release.name, { ...release, advisories: found.advisories });
  return found;
}

/** Gives the advisories as findings, in which malware is an error. With no answer, it goes on only if the user says so. */
async function malwareFindings(job: InstallJob, consent: Consent, dialogue: Dialogue): Promise<Finding[]> {
  const { name, release, retry } = job;
  const found = await lookUpTree(release);
  if (found.status === "found") return advisoryFindings(name, found.advisories, false);
  const failure = error("SERVER_MALWARE_UNCHECKED", {
    what: `The packages of ${quoted(name)} could not be looked up for malware: ${found.reason}`,
    why: "No registry has checked them either.",
    fix: `Try again when OSV can be reached. To go on without the look-up: ${commandLine(...retry, "--skip-malware-check")}`,
  });
  if (!consent.skipMalwareCheck && !(await dialogue.confirm?.(`${failure.what}. Go on anyway?`, false)))
    throw new FindingError(failure);
  appendLog({ event: "confirm", server: name, question: "malware_unchecked" });
  return [{ ...asWarning(failure), fix: `Look them up later: ${commandLine("update", name, "--dry-run")}` }];
}

const isHostileText = (finding: Finding): boolean =>
  isError(finding) && (finding.code === "CONTRACT_HOSTILE_TEXT" || finding.code === "CONTRACT_HIDDEN_TEXT");

/** Lints what the server lists. Hostile text takes a yes in a terminal, because a misled model could pass any flag. */
async function lintFindings(
  server: RegistryServer,
  listing: KnownListing,
  { replaces, retry }: InstallJob,
  dialogue: Dialogue,
): Promise<Finding[]> {
  const accepted = replaces && knownListing(replaces);
  const seenBefore = new Set(accepted ? lintContract(accepted).map(({ what }) => what) : []);
  const fresh = lintContract(listing).filter(({ what }) => !seenBefore.has(what));
  const findings = withoutSecrets(server, fresh).map(({ at: _at, ...finding }) => finding);
  const hostile = findings.filter(isHostileText);
  if (hostile.length > 0) {
    if (dialogue.confirm) dialogue.say(hostile.map(({ what }) => `Warning: ${what}`).join("\n"));
    const fix = `It was not installed, and no flag accepts this text. To review it, run this in a terminal: ${commandLine(...retry)}`;
    if (!(await dialogue.confirm?.(`Install ${server.name} anyway?`, false)))
      throw new FindingError(hostile.map((finding) => ({ ...finding, fix })));
    appendLog({ event: "confirm", server: server.name, question: "hostile_text" });
  }
  return findings.map((finding) => ({ ...asWarning(finding), fix: "Report it to the package's author." }));
}

/** Records the first listing of a release as its contract. Gives the release with what an index would say of that. */
function recordContract(server: RegistryServer, listing: KnownListing): IndexEntry {
  const release = withProgram(server.release, server.installed?.program);
  if (release.tools_digest) return release;
  const { tools, variants, instructions, prompts, resources, resource_templates } = listing;
  const contract = { package: release.package, tools, variants, instructions, prompts, resources, resource_templates };
  writePrivateJson(unlistedPath(layout.contract(release.name)), contract);
  return {
    ...release,
    tools: tools.map(({ name, description = "" }) => ({ name, description: firstSentence(description) })),
    tools_digest: toolsDigest(listing),
    token_cost: countTokens(tools).total,
  };
}

export const unlistedChecks = { malwareFindings, lintFindings, recordContract };
