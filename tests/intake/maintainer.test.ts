import { expect, test } from "vitest";
import { fixturePackage } from "../probe/support.ts";
import { check, edit, git, gitRegistry, manifestPath, rehearse } from "../review/support.ts";
import { codesOf } from "../support/cli.ts";
import { manifestOf } from "../support/registry.ts";

const origin = { registry: "https://a.example", name: "io.github.acme/notes", version: "1.0.0", evidence: [] };
const fromIntake = manifestOf("notes", { origin, maintainer: { name: "Registry intake", github: "aden-hive" } });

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
  const gone = manifestOf("orphan", { maintainer: { github: "gone" } });
  const { root, push, github, npm, onMain, runWorkflow, runReport, checkOut } = await rehearse([
    manifestOf("notes"),
    gone,
  ]);
  for (const name of ["notes", "orphan"]) npm.publish(`@example/${name}`, "1.0.0", fixturePackage());
  await runWorkflow("publish");
  expect(onMain("registry/history/notes.json").maintainer).toEqual({ github: "example", github_id: 1 });
  expect(onMain("registry/history/orphan.json").maintainer).toEqual({ github: "gone", github_id: null });

  github.accounts.set("example", 77).set("renamed", 1);
  await runWorkflow("health", 1);
  expect(onMain("registry/history/notes.json").maintainer.github_id).toBe(1);

  git(root, "pull", "--quiet", "origin", "main");
  edit(root, manifestPath("notes"), { version: "1.0.1", description: "Keep notes" });
  push();
  const labelFor = async (login) => {
    const pull = github.openPull("change", login);
    await runReport(github.runOf(pull), checkOut(), 1);
    return pull.labels[0].name;
  };
  expect(await labelFor("example")).toBe("verdict: needs maintainer");
  expect(github.comments[0].body).toContain("now belongs to another account");
  expect(await labelFor("renamed")).toBe("verdict: pass");
}, 200_000);
