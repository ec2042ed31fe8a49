import pLimit from "p-limit";
import { ADAPTERS, ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import { lookUpDownloads } from "../../ecosystems/downloads.node.ts";
import { lookUpPackage } from "../../ecosystems/lookup.node.ts";
import { type ExactPackage, lookUpAdvisories } from "../../ecosystems/osv.node.ts";
import { ownershipOf } from "../../ecosystems/ownership.ts";
import type { Ecosystem } from "../../ecosystems/package-spec.ts";
import { timestamp } from "../../formats/json-value.ts";
import type { Advisory, History, Manifest, Ownership, PinnedPackage } from "../../formats/types.ts";

const KEPT_COUNTS = 90;
/** After this many unanswered look-ups the service is down, and the rest are not tried. */
const PATIENCE = 20;

interface Probed {
  manifest: Manifest;
  pin?: PinnedPackage;
  dependencies: ExactPackage[];
  needsOwnership: boolean;
}

/** What is absent could not be found out, and the history keeps what it has. */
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

  let unanswered = 0;
  const news = await pLimit(4).map(entries, async (entry): Promise<[string, PackageNews]> => {
    const { manifest, pin, dependencies, needsOwnership } = entry;
    if (!pin) return [manifest.name, {}];
    const tree = new Set(treeOf(entry).map(({ name, version }) => `${name} ${version}`));
    const answer = osv.get(pin.ecosystem);
    const found =
      answer?.status === "found"
        ? answer.advisories.filter((one) => tree.has(`${one.package} ${one.version}`))
        : undefined;
    const downloads = unanswered < PATIENCE ? await lookUpDownloads(pin) : undefined;
    const lookup = unanswered < PATIENCE && needsOwnership ? await lookUpPackage(pin, { privateHosts }) : undefined;
    if (downloads?.status === "unavailable" || lookup?.status === "unavailable") unanswered++;
    return [
      manifest.name,
      {
        advisories: dependencies.length > 0 || found?.length ? found : undefined,
        weekly: downloads?.status === "found" ? downloads.weekly : undefined,
        ownership: lookup?.status === "found" ? ownershipOf(manifest, lookup.package) : undefined,
      },
    ];
  });
  return new Map(news);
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
