import { describe, expect, it } from "vitest";
import { loadCatalog } from "../../src/catalog/load.ts";
import type { Manifest } from "../../src/formats/types.ts";
import { judgeHost, resolvePermissions } from "../../src/launch/permissions.ts";
import { fillTemplate } from "../../src/launch/placeholders.ts";
import { currentResults } from "../../src/probe/trial/evidence.ts";

const recorded = loadCatalog(".", new Date()).entries.flatMap(({ manifest, contract }) =>
  contract?.package?.ecosystem === "npm" ? { manifest, contract } : [],
);
const namesOf = (entries: typeof recorded) => entries.map(({ manifest }) => manifest.name);

/** A recorded host can hold a placeholder, so it gets the same value as the manifest's patterns. */
function judgeRecordedHost(manifest: Manifest, host: string) {
  const values = Object.fromEntries(
    (manifest.credentials ?? []).map(({ env_var, default: preset }, index) => [env_var, preset ?? `value${index}`]),
  );
  const permissions = resolvePermissions(manifest, values) ?? { hosts: [], blocked: [] };
  return judgeHost(permissions, fillTemplate(host, (name) => values[name]) ?? host);
}

describe("each committed npm entry that has a contract", () => {
  it("declares its permissions, and was observed", () => {
    expect(recorded.length).toBeGreaterThanOrEqual(60);
    expect(namesOf(recorded.filter(({ manifest, contract }) => !manifest.permissions || !contract.observed))).toEqual(
      [],
    );
  });

  it("declares every host that was observed", () => {
    const seen = recorded.flatMap(({ manifest, contract: { observed } }) =>
      [...(observed?.at_start ?? []), ...(observed?.in_calls ?? [])].map((host) => ({
        name: manifest.name,
        host,
        verdict: judgeRecordedHost(manifest, host),
      })),
    );
    expect(seen.length).toBeGreaterThan(0);
    expect(seen.filter(({ verdict }) => verdict === "undeclared")).toEqual([]);
  });

  it("has a recorded result for each of its examples", () => {
    const withExamples = recorded.filter(({ manifest }) => manifest.examples);
    expect(namesOf(withExamples)).toEqual(expect.arrayContaining(["dbhub", "filesystem", "memory"]));
    const unproven = withExamples.filter(
      ({ manifest, contract }) => currentResults(manifest, contract.examples).length !== manifest.examples?.length,
    );
    expect(namesOf(unproven)).toEqual([]);
  });
});
