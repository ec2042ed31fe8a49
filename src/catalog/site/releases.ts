import type { Release } from "../../formats/types.ts";
import { inOrderOfImpact } from "../../manifest/release/diff.ts";
import { settingChanges } from "../../manifest/release/settings.ts";

/** Releases with their breaks first. Older histories recorded only changes to tools, so the manifests supply the rest. */
export function withAllChanges(releases: Release[]): Release[] {
  return releases.map((release, index) => {
    const before = releases[index - 1];
    if (!before) return release;
    const isComplete = release.changes.some(({ subject }) => subject);
    const settings = isComplete ? [] : settingChanges(before.manifest, release.manifest);
    return { ...release, ...inOrderOfImpact([...release.changes, ...settings]) };
  });
}
