import { describe, expect, it } from "vitest";
import { failedDays, passRate, recordRelease, recordRun } from "../../src/catalog/history.ts";
import { validate } from "../../src/formats/generated/history.ts";
import { timestamp } from "../../src/formats/json-value.ts";
import { manifestOf } from "../support/registry.ts";
import { toolOf } from "./support.ts";

const day = (number, hour = 0) => timestamp(new Date(Date.UTC(2025, 0, number, hour)));
const run = (history, at, state) => recordRun(history, { at, health: { state }, launchDigest: "a".repeat(64) });
const daily = (...states) => states.reduce((history, state, index) => run(history, day(index + 1), state), undefined);

describe("a history", () => {
  it.each(["drifted", "auth_required", "failing"])("is checked but not validated by a run that is %s", (state) => {
    expect(daily("passing", state)).toMatchObject({
      last_checked_at: day(2),
      last_validated_at: day(1),
      health: { state },
    });
  });

  it("is not changed by an unchecked run, or by one that arrives late", () => {
    const history = daily("failing", "passing");
    expect(run(history, day(3), "unchecked")).toEqual(history);
    expect(run(history, day(1, 12), "failing")).toEqual(history);
  });

  it("keeps the last run of each day, for 90 days", () => {
    const history = run(daily(...Array(100).fill("passing")), day(100, 12), "failing");
    expect(history.runs).toHaveLength(90);
    expect([history.runs[0].at, history.runs.at(-1)]).toEqual([day(11), { at: day(100, 12), state: "failing" }]);
    expect(validate(history)).toBe(true);
  });

  it("gives pass rates and the days of failure", () => {
    const history = daily(...Array(30).fill("passing"), "auth_required", ...Array(30).fill("failing"));
    expect([30, 90].map((days) => passRate(history, days, new Date(day(61))))).toEqual([0, 0.5]);
    expect(passRate(history, 30, new Date(day(200)))).toBeUndefined();
    expect([history, daily("failing"), daily("failing", "passing")].map(failedDays)).toEqual([30, 1, 0]);
  });

  it("adds each version once, with its pinned launch and its changes, and keeps only the newest tools", () => {
    const pin = {
      ecosystem: "npm",
      name: "@example/notes",
      version: "3.0.0",
      digest: "sha512-AA==",
      resolved_at: day(1),
    };
    const release = (history, version, ...names) =>
      recordRelease(
        history,
        manifestOf("notes", { version }),
        { package: pin, tools: names.map((name) => toolOf(name)) },
        day(2),
      );
    const history = release(release(daily("passing"), "1.0.0", "a", "b"), "2.0.0", "a");
    expect(release(history, "2.0.0", "c")).toEqual(history);
    const [first, second] = history.releases;
    expect([first.tools, Object.keys(first.tool_digests)]).toEqual([undefined, ["a", "b"]]);
    expect(second).toMatchObject({ bump: "major", changes: [{ tool: "b", kind: "removed" }], tools: [{ name: "a" }] });
    expect(second.manifest.stdio.args).toContain("@example/notes@3.0.0+20250101000000");
    expect(validate(history)).toBe(true);
  });
});
