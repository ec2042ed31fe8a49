import { readFileSync } from "node:fs";
import { join } from "node:path";
import pLimit from "p-limit";
import { error, FindingError, messageOf } from "../../../findings/finding.ts";
import { byCodeUnit } from "../../../findings/text.ts";
import { pathOf } from "../package-lock.ts";
import { cachedTarball } from "./cache.node.ts";
import { DOWNLOADS_AT_ONCE, fetchOptions } from "./connections.node.ts";
import { downloadTarball } from "./download.node.ts";
import type { FetchJob, PackageSummary } from "./job.ts";
import { linkPrograms, unpackTarball } from "./unpack.node.ts";

async function fetchPackages({ name, folder, packages, settings, cache }: FetchJob): Promise<PackageSummary> {
  const options = fetchOptions(settings);
  const limit = pLimit(DOWNLOADS_AT_ONCE);
  const topPath = `node_modules/${name}`;
  // The server's own package is often the largest. In this order, a package also comes before those nested in it.
  const rank = (path: string) => (path === topPath ? "" : path);
  const ordered = packages.toSorted((a, b) => byCodeUnit(rank(pathOf(a)), rank(pathOf(b))));

  const unpacked = new Map<string, Promise<unknown>>();
  for (const locked of ordered) {
    const path = pathOf(locked);
    const outer = [...path.matchAll(/\/node_modules\//g)].map(({ index }) => unpacked.get(path.slice(0, index)));
    const ready = Promise.all([
      limit(() => cachedTarball(cache, locked, () => downloadTarball(locked, options))),
      ...outer,
    ]);
    unpacked.set(
      path,
      ready.then(([tarball]) => {
        try {
          unpackTarball(tarball, join(folder, path));
        } catch (cause) {
          throw new Error(`${locked.name}@${locked.version}: ${messageOf(cause)}`);
        }
      }),
    );
  }
  await Promise.all(unpacked.values());

  const summary = await linkPrograms(join(folder, topPath));
  for (const path of unpacked.keys()) if (path !== topPath) await linkPrograms(join(folder, path));
  return summary;
}

const notUnpacked = (cause: unknown) =>
  error("INSTALL_UNAVAILABLE", {
    what: `The packages could not be put in place: ${messageOf(cause)}`,
    why: "The server needs all of them.",
    fix: "Check that the disk has room, then try again.",
  });

/** Prints a `FetchResult`, and ends the process: after a failure, other downloads are still running. */
export async function runFetchJob(): Promise<void> {
  const [jobFile = ""] = process.argv.slice(2);
  const result = await fetchPackages(JSON.parse(readFileSync(jobFile, "utf8"))).catch((cause) => ({
    failure: cause instanceof FindingError ? cause.findings[0] : notUnpacked(cause),
  }));
  process.stdout.write(JSON.stringify(result), () => process.exit(0));
}
