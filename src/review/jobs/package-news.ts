import { NODE_ADAPTERS } from "../../ecosystems/adapters.node.ts";
import { ADAPTERS, ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import { downloadService, lookUpDownloads } from "../../ecosystems/downloads.node.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { type ExactPackage, lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { ownershipOf } from "../../ecosystems/ownership.ts";
import type { Ecosystem } from "../../ecosystems/package-spec.ts";
import { byCodeUnit } from "../../findings/text.ts";
import { timestamp } from "../../formats/json-value.ts";
import type { Advisory, History, Manifest, Ownership, PinnedPackage } from "../../formats/types.ts";
import { type PacedRequest, sendPaced } from "../../network/pace.ts";

const KEPT_COUNTS = 90;
/** Well within the job's own time limit. What is left waits for the next day, when it goes first. */
const LOOKUP_TIME_MS = 20 * 60_000;
const PACKAGE_LOOKUPS_PER_MINUTE = 120;

interface Probed {
  manifest: Manifest;
  pin?: PinnedPackage;
  dependencies: ExactPackage[];
  history?: History;
}

/** A missing field means that the look-up failed. The history then keeps its old value. */
interface PackageNews {
  advisories?: Advisory[];
  weekly?: number;
  ownership?: Ownership;
}

/** By entry name. */
export async function lookUpNews(entries: Probed[], privateHosts: string[]): Promise<Map<string, PackageNews>> {
  // A package that no longer installs may have been taken down as malware, so it is still asked about.
  const treeOf = ({ pin, dependencies }: Probed) => (dependencies.length > 0 ? dependencies : pin ? [pin] : []);
  const everything = entries.flatMap(treeOf);
  // One ecosystem at a time, since two can have a package with the same name and version.
  const osv = new Map<Ecosystem, Awaited<ReturnType<typeof lookUpAdvisories>>>();
  for (const ecosystem of ECOSYSTEMS.filter((one) => ADAPTERS[one].osvName))
    osv.set(ecosystem, await lookUpAdvisories(everything.filter((one) => one.ecosystem === ecosystem)));

  const news = new Map<string, PackageNews>();
  const packaged = entries.flatMap((entry) => (entry.pin ? { ...entry, pin: entry.pin, news: {} as PackageNews } : []));
  for (const entry of packaged) {
    news.set(entry.manifest.name, entry.news);
    const answer = osv.get(entry.pin.ecosystem);
    if (answer?.status !== "found") continue;
    const tree = new Set(treeOf(entry).map(({ name, version }) => `${name} ${version}`));
    const found = answer.advisories.filter((one) => tree.has(`${one.package} ${one.version}`));
    if (entry.dependencies.length > 0 || found.length > 0) entry.news.advisories = found;
  }
  await sendPaced(
    [...(await downloadRequests(packaged)), ...ownershipRequests(packaged, privateHosts)],
    LOOKUP_TIME_MS,
  );
  return news;
}

type Packaged = Probed & { pin: PinnedPackage; news: PackageNews };

/** The oldest count first, so that a host that stops answering does not leave out the same entries every day. */
async function downloadRequests(entries: Packaged[]): Promise<PacedRequest[]> {
  const lastCounted = ({ history }: Packaged) => history?.downloads?.at(-1)?.date ?? "";
  const requests: PacedRequest[] = [];
  for (const { pin, news } of entries.toSorted((a, b) => byCodeUnit(lastCounted(a), lastCounted(b)))) {
    const service = await downloadService(pin);
    if (!service) continue;
    async function send() {
      // A retry would not be paced.
      const downloads = await lookUpDownloads(pin, { retries: 0 });
      if (downloads.status === "found") news.weekly = downloads.weekly;
      return downloads.status !== "unavailable";
    }
    requests.push({ ...service, send });
  }
  return requests;
}

/** For entries that have never been looked up, and then for those with a new release. */
function ownershipRequests(entries: Packaged[], privateHosts: string[]): PacedRequest[] {
  const unknown = entries.filter(({ history }) => !history?.ownership);
  const outdated = entries.filter(
    ({ history, manifest }) => history?.ownership && history.releases.at(-1)?.version !== manifest.version,
  );
  return [...unknown, ...outdated].map(({ manifest, pin, news }) => ({
    host: NODE_ADAPTERS[pin.ecosystem].registryOf?.(pin.name) ?? pin.ecosystem,
    perMinute: PACKAGE_LOOKUPS_PER_MINUTE,
    async send() {
      const lookup = await lookUpPackage(pin, { privateHosts });
      if (lookup.status === "found") news.ownership = ownershipOf(manifest, lookup.package);
      return lookup.status !== "unavailable";
    },
  }));
}

export function withNews(history: History, { advisories, weekly, ownership }: PackageNews, now: Date): History {
  const date = timestamp(now).slice(0, 10);
  const earlier = (history.downloads ?? []).filter((count) => count.date < date);
  // Only an advisory's details mark it as malware, and a day on which they cannot be read must not clear the mark.
  const wasMalware = ({ id }: Advisory) => history.advisories?.some((known) => known.id === id && known.malware);
  return {
    ...history,
    ...(advisories && { advisories: advisories.map((one) => (wasMalware(one) ? { ...one, malware: true } : one)) }),
    ...(weekly !== undefined && { downloads: [...earlier, { date, weekly }].slice(-KEPT_COUNTS) }),
    ...(ownership && { ownership }),
  };
}
