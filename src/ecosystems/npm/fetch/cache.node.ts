import { join } from "node:path";
import cacache from "cacache";
import type { LockedPackage } from "../../../formats/types.ts";

/** Takes a tarball from npm's own cache, which checks its digest, or else downloads it and puts it there. */
export async function cachedTarball(
  npmCache: string | undefined,
  { name, version, digests: [digest] }: LockedPackage,
  download: () => Promise<Buffer>,
): Promise<Buffer> {
  if (!npmCache || !digest) return download();
  const store = join(npmCache, "_cacache");
  try {
    return await cacache.get.byDigest(store, digest);
  } catch {
    const tarball = await download();
    // The cache only saves time, so one that is full or read-only is no error.
    await cacache.put(store, `hive-mcp:${name}@${version}`, tarball).catch(() => {});
    return tarball;
  }
}
