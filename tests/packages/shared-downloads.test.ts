import { expect, test } from "vitest";
import { afterSharedDownloads } from "../../src/ecosystems/npm/fetch/shared-downloads.ts";

const packagesNamed = (...names) => names.map((name) => ({ name, version: "1.0.0", digests: [] }));

test("a fetch waits only for one that has some of its packages, and goes on when that one fails", async () => {
  const started = [];
  let fail;
  const first = afterSharedDownloads(
    packagesNamed("a", "sdk"),
    () =>
      new Promise((_, reject) => {
        fail = reject;
      }),
  );
  const second = afterSharedDownloads(packagesNamed("b", "sdk"), async () => started.push("second"));
  await afterSharedDownloads(packagesNamed("c"), async () => started.push("third"));
  expect(started).toEqual(["third"]);

  fail(new Error("no network"));
  await expect(first).rejects.toThrow("no network");
  await second;
  expect(started).toEqual(["third", "second"]);
});
