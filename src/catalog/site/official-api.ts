import type { RegistrySettings } from "../../formats/settings.ts";
import type { History, Manifest } from "../../formats/types.ts";
import { pinManifest } from "../../launch/pin.ts";
import { withdrawalOf } from "../../launch/withdrawal.ts";
import type { CatalogEntry } from "../load.ts";
import { inertJson } from "./inert-json.ts";
import { type SiteFile, sitePaths } from "./paths.ts";
import { officialName, serverJson } from "./server-json.ts";

const listOf = (items: string[]): string => `{"servers":[${items.join(",")}],"metadata":{"count":${items.length}}}`;

/** The official registry's `v0.1` API, as files. */
export function* officialApiFiles(entries: CatalogEntry[], settings: RegistrySettings): Generator<SiteFile> {
  const newest: string[] = [];
  for (const { manifest: listed, contract, history } of entries) {
    const name = officialName(listed.name, settings);
    const folder = `${sitePaths.officialList}${name}/versions/`;
    const withdrawn = withdrawalOf({ withdrawn: listed.withdrawn, advisories: history?.advisories });
    const manifest = { ...listed, withdrawn };
    const server = serverJson(pinManifest(manifest, contract?.package), settings);
    const earlier = (history?.releases ?? [])
      .filter(({ version }) => version !== manifest.version)
      .map((release) => serverJson({ ...release.manifest, withdrawn: manifest.withdrawn }, settings));

    const versions = new Map(
      [server, ...earlier.reverse()].map((it) => [
        it.version,
        inertJson({ server: it, _meta: registryFacts(it.version, manifest, history) }),
      ]),
    );
    const latest = versions.get(manifest.version) as string;
    // Clients allow a server by finding its name in this list, whatever its status.
    if (!withdrawn) newest.push(latest);
    for (const [version, text] of versions) yield [folder + version, text];
    yield [`${folder}latest`, latest];
    yield [`${folder}index.html`, listOf([...versions.values()])];
    yield [sitePaths.serverJson(name), inertJson(server)];
  }
  yield [`${sitePaths.officialList}index.html`, listOf(newest)];
}

function registryFacts(version: string, current: Manifest, history: History | undefined) {
  const releasedAt = history?.releases.findLast((release) => release.version === version)?.released_at;
  const publishedAt = releasedAt ?? history?.first_seen_at;
  return {
    "io.modelcontextprotocol.registry/official": {
      status: current.withdrawn ? "deleted" : current.deprecated ? "deprecated" : "active",
      publishedAt,
      updatedAt: publishedAt,
      isLatest: version === current.version,
    },
  };
}
