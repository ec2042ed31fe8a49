import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serveFolder } from "../released/servers.mjs";
import { hivesLaunch } from "./hive.ts";
import { credential, tempShelf } from "./shelf.ts";

test("update --dry-run changes nothing that Hive runs, except to stop what is withdrawn", async () => {
  const shelf = tempShelf().put("notes");
  const site = await serveFolder(shelf.root);
  onTestFinished(site.close);
  const user = shelf.user({ index: `${site.url}/registry_index.json` });
  await user.run(["install", "notes"]);
  const hivesCache = join(user.state, "cache", "registry_index.json");
  const hivesFiles = () => [user.installed(), readFileSync(hivesCache, "utf8")];
  const before = hivesFiles();

  shelf.put("notes", { version: "2.0.0", credentials: [credential("KEY")] });
  expect((await user.json(["update", "--dry-run"])).servers).toMatchObject([
    { status: "available", to: "2.0.0", bump: "major", changes: [{ subject: "credential", bump: "major" }] },
  ]);
  expect(hivesFiles()).toEqual(before);

  shelf.amend("notes", { version: "2.0.1", withdrawn: "It was hijacked." });
  expect((await user.json(["update", "--dry-run"])).servers).toMatchObject([{ status: "withdrawn" }]);
  expect(hivesLaunch(user, "notes", hivesCache).args.at(-1)).toContain("It was hijacked.");
});
