import { composeManifest } from "../../catalog/init/compose.ts";
import { withPackageDetails } from "../../catalog/init/describe.ts";
import { type Draft, firstKnown } from "../../catalog/init/draft.ts";
import { NODE_ADAPTERS } from "../../ecosystems/adapters.node.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { isMalware, type PackageFacts } from "../../ecosystems/facts.ts";
import { lookUpPackage, lookupFailure } from "../../ecosystems/lookup.node.ts";
import { lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { isError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { timestamp } from "../../formats/json-value.ts";
import type { RegistrySettings } from "../../formats/settings.ts";
import type { Manifest, Origin, StoredRefusal } from "../../formats/types.ts";
import { launchedPackage } from "../../launch/blocks.ts";
import { onlineFindings } from "../../manifest/online.node.ts";
import type { ProbeOptions } from "../../probe/probe-options.ts";
import { cutoff, WAIT_MS } from "../bump/target.ts";
import { malwareFinding } from "../decide/evidence.ts";
import { evidenceFor, remoteUrlOf } from "./evidence.ts";
import { badRecord, type SourceRecord } from "./record.ts";
import type { Screened } from "./screen.ts";
import { isSetback, type Reason, reasonOf, type Setback, setback } from "./setback.ts";

/** A record that is worth starting. It is plain JSON, which one job hands to the next. */
export interface Candidate {
  source: string;
  release: string;
  draft: Draft;
  /** With no tools yet. */
  manifest: Manifest;
  origin: Origin;
  /** The release to install, and the date of its dependencies. */
  pin?: ProbeOptions["pin"];
}

interface VetOptions {
  /** The source's address. */
  registry: string;
  settings: RegistrySettings;
  now: Date;
  /** The last refusal of this record. */
  earlier?: StoredRefusal;
}

export const MALWARE_UNKNOWN: Reason = {
  code: "PACKAGE_LOOKUP_UNAVAILABLE",
  reason: "OSV could not be asked whether it is malware",
  fix: "Nothing: it is tried again.",
};

/** A package of the same name in another registry could be anyone's. */
async function comesFrom({ ecosystem, name }: PackageFacts, registry: string): Promise<boolean> {
  for await (const known of NODE_ADAPTERS[ecosystem].registries?.(name) ?? [registry])
    if (URL.parse(known)?.host === URL.parse(registry)?.host) return true;
  return false;
}

async function checkPackage({ record, draft, manifest }: Screened, privateHosts: string[]) {
  const spec = launchedPackage(manifest);
  if (!spec) return undefined;
  const lookup = await lookUpPackage(spec, { privateHosts });
  if (lookup.status !== "found")
    return setback(
      lookup.status === "missing" ? "refused" : "postponed",
      record,
      reasonOf(lookupFailure(spec, lookup)),
    );
  const facts = lookup.package;
  if (draft.packageRegistry && !(await comesFrom(facts, draft.packageRegistry)))
    return badRecord(record, `Its package is in ${quoted(draft.packageRegistry)}, which this registry does not use`);
  const isRetired = facts.deprecated || facts.yanked;
  const fault = isRetired && (await onlineFindings(manifest, { privateHosts })).find(isError);
  if (fault) return setback("refused", record, { ...reasonOf(fault), fix: "Publish a release that is supported." });
  const osv = await lookUpAdvisories([facts]);
  if (osv.status !== "found") return setback("postponed", record, MALWARE_UNKNOWN);
  const malware = osv.advisories.find(isMalware);
  return malware ? setback("refused", record, reasonOf(malwareFinding(malware))) : facts;
}

/** npm and PyPI date a release themselves. An image's date is its maker's word, so the source's must be old enough too. */
function tooYoung(record: SourceRecord, facts: PackageFacts | undefined, { now, earlier }: VetOptions) {
  const firstSeen = earlier?.release === record.release ? earlier.at : timestamp(now);
  // A date in the future is false, and so is the year 1, which Go writes for "unknown".
  const possible = (date = "") => (Date.parse(date) > 0 && Date.parse(date) <= now.getTime() ? date : undefined);
  const packaged = possible(facts?.publishedAt);
  const listed = possible(record.publishedAt) ?? firstSeen;
  const isDatedByRegistry = facts && ADAPTERS[facts.ecosystem].pinnedBy === "version";
  const since = packaged && (isDatedByRegistry || packaged > listed) ? packaged : listed;
  if (since <= cutoff(now)) return undefined;
  const retry_at = timestamp(new Date(Date.parse(since) + WAIT_MS));
  const reason = "The release is less than three days old";
  const fix = `Nothing: it is tried again after ${retry_at}.`;
  return { ...setback("refused", record, { code: "INTAKE_TOO_YOUNG", reason, fix }), retry_at };
}

/** A manifest needs a link and an author, so the closest ones stand in when neither the record nor the package has any. */
function withFallbacks(draft: Draft, { record, manifest }: Screened, registry: string): Draft {
  const { details } = draft;
  const recordUrl = `${registry}/v0.1/servers/${encodeURIComponent(record.source)}/versions/latest`;
  const fallbacks = {
    description: `The ${manifest.display_name} MCP server.`,
    repository: details.docsUrl ?? URL.parse(remoteUrlOf(manifest) ?? "")?.origin ?? recordUrl,
    author: details.repository ? undefined : /([^./]+)\//.exec(record.source)?.[1],
  };
  return { ...draft, details: firstKnown(details, fallbacks) };
}

/** Asks the package's registry and OSV about a record, and checks its age. No code of it runs. */
export async function vetRecord(screened: Screened, options: VetOptions): Promise<Candidate | Setback> {
  const { record } = screened;
  const { registry, settings, now } = options;
  const facts = await checkPackage(screened, settings.private_hosts);
  if (facts && isSetback(facts)) return facts;
  const young = tooYoung(record, facts, options);
  if (young) return young;

  const draft = withFallbacks(withPackageDetails(screened.draft, facts ?? {}), screened, registry);
  const manifest = composeManifest(draft, draft.details);
  const { source, release, version } = record;
  const evidence = evidenceFor(source, manifest, screened.draft.details.repository, facts);
  const digest = facts && ADAPTERS[facts.ecosystem].pinnedBy === "digest" ? facts.digest : undefined;
  // The dependencies must be three days old too.
  const pin = facts && { version: facts.version, digest, resolved_at: cutoff(now) };
  const origin = { registry, name: source, version, taken_by: settings.repository.replace(/\/.*/, ""), evidence };
  return { source, release, draft, manifest, pin, origin };
}
