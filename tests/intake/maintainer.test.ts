import { expect, test } from "vitest";
import { launchDigest } from "../../src/catalog/launch-digest.ts";
import { check, edit, git, gitRegistry, manifestPath, rehearse } from "../review/support.ts";
import { codesOf } from "../support/cli.ts";
import { tempFolder } from "../support/folders.ts";
import { manifestOf } from "../support/registry.ts";
import { unclaimedFields } from "./support.ts";

const fromIntake = manifestOf("notes", unclaimedFields("https://a.example", "io.github.acme/notes"));
const { origin } = fromIntake;

test("a claim says whether the author owns the server, by what the base branch records", async () => {
  const root = gitRegistry([fromIntake]);
  const findingsFor = async (author, fields) => {
    edit(root, manifestPath("notes"), { ...fromIntake, version: "1.0.1", ...fields });
    const { verdict, findings } = await check(root, {}, ["--author", author]);
    expect(verdict).toBe("needs_maintainer");
    return findings;
  };
  expect(await findingsFor("Acme", { maintainer: { github: "acme" } })).toMatchObject([
    { code: "REVIEW_CLAIM", what: expect.stringContaining("That account owns the namespace") },
  ]);

  const forged = { maintainer: { github: "eve" }, origin: { ...origin, name: "io.github.eve/notes" } };
  expect(await findingsFor("eve", forged)).toMatchObject([
    { code: "REVIEW_CLAIM", what: expect.stringMatching(/does not own the namespace.*does not own the repository/) },
    { code: "REVIEW_GUARDED_FIELD", at: ["origin"] },
  ]);
  expect(codesOf(await findingsFor("eve", { maintainer: { github: "acme" } }))).toEqual([
    "REVIEW_NOT_THE_MAINTAINER",
    "REVIEW_GUARDED_FIELD",
  ]);
}, 60_000);

test("a login that someone else has taken owns nothing, and its first owner keeps the entry", async () => {
  const manifests = [manifestOf("notes"), manifestOf("orphan", { maintainer: { github: "gone" } })];
  const { root, push, github, onMain, runWrite, runReport } = await rehearse(manifests);
  const probed = { state: "unchecked", checked_at: "2026-01-01T00:00:00Z", changes: [], dependencies: [] };
  const results = tempFolder({
    "results.json": manifests.map((manifest) => ({
      ...probed,
      name: manifest.name,
      launch_digest: launchDigest(manifest),
    })),
  });
  await runWrite("publish", results);
  expect(onMain("registry/history/notes.json").maintainer).toEqual({ github: "example", github_id: 1 });
  expect(onMain("registry/history/orphan.json").maintainer).toEqual({ github: "gone", github_id: null });

  github.accounts.set("example", 77);
  await runWrite("health", results);
  expect(onMain("registry/history/notes.json").maintainer.github_id).toBe(1);

  git(root, "fetch", "--quiet", "origin", "main:main");
  git(root, "merge", "--quiet", "main");
  edit(root, manifestPath("notes"), { version: "1.0.1", description: "Keep notes" });
  push();
  const pull = github.openPull("change", "example");
  await runReport(github.runOf(pull), tempFolder());
  expect(pull.labels).toEqual([{ name: "verdict: needs maintainer" }]);
  expect(github.comments[0].body).toContain("now belongs to another account");
  expect((await check(root, {}, ["--author", "renamed", "--author-id", "1"])).verdict).toBe("pass");
}, 300_000);
