import { execa } from "execa";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { lookUpPackage } from "../../src/ecosystems/lookup.node.ts";
import { pinnedNpxArgs } from "../../src/ecosystems/npm/adapter.ts";
import { tempFolder } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";

const registry = await startNpmRegistry();
afterAll(registry.close);
const env = { ...process.env, ...registry.env };
const lookUp = (name, version?, options = {}) =>
  lookUpPackage({ ecosystem: "npm", name, version }, { env, retries: 0, ...options });

registry.publish("@acme/notes", "2026.8.31", { time: "2026-08-31T10:00:00.250Z", deprecated: "Use 2.x" });
const digest = registry.publish("@acme/notes", "2.3.0", {
  time: "2026-10-01",
  provenance: true,
  description: "Keep notes",
  license: { type: "MIT" },
  author: "Ann Example <ann@example.com>",
  repository: { type: "git", url: "git+ssh://git@github.com/acme/notes.git" },
});
registry.publish("@acme/notes", "3.0.0-rc.1", { time: "2026-11-01", tag: "next", author: null, keywords: "a, b" });

describe("an npm look-up", () => {
  it("gives the latest release, with what it says of itself", async () => {
    expect((await lookUp("@acme/notes")).package).toMatchObject({
      version: "2.3.0",
      digest,
      provenance: true,
      description: "Keep notes",
      license: "MIT",
      author: "Ann Example",
      repository: "https://github.com/acme/notes",
    });
  });

  it("orders releases by date, even when a package has left calendar versions", async () => {
    expect((await lookUp("@acme/notes")).package.releases).toEqual([
      { version: "2026.8.31", publishedAt: "2026-08-31T10:00:01Z", deprecated: "Use 2.x", prerelease: false },
      { version: "2.3.0", publishedAt: "2026-10-01T00:00:00Z", prerelease: false },
      { version: "3.0.0-rc.1", publishedAt: "2026-11-01T00:00:00Z", prerelease: true },
    ]);
  });

  it("resolves a tag", async () => expect((await lookUp("@acme/notes", "next")).package.version).toBe("3.0.0-rc.1"));

  it("tells a missing package from a missing version", async () => {
    expect(await lookUp("@acme/nots")).toMatchObject({ status: "missing", absent: "package" });
    expect(await lookUp("@acme/notes", "constructor")).toMatchObject({ absent: "version", latest: "2.3.0" });
  });

  it.each([401, 403, 429, 500, 200])("takes an empty %i for an outage, not for a missing package", async (status) => {
    registry.setOutage(status);
    onTestFinished(() => registry.setOutage());
    expect((await lookUp("@acme/notes")).status).toBe("unavailable");
  });

  it("takes a closed port for an outage", async () => {
    const closed = await listen(() => {});
    await closed.close();
    expect(await lookUp("a", undefined, { env: { ...env, npm_config_registry: closed.url } })).toEqual({
      status: "unavailable",
      reason: `${closed.host} could not be reached (ECONNREFUSED)`,
    });
  });

  it("uses a scope's own registry with its token, from an .npmrc saved on Windows", async () => {
    const scoped = await startNpmRegistry({ token: "s3cret" });
    onTestFinished(scoped.close);
    scoped.publish("@corp/tool", "1.0.0");
    const npmrc = `\ufeff@corp:registry=${scoped.url}\r\n//${scoped.host}/:_authToken=\${CORP_TOKEN}\r\n`;
    const own = { ...env, npm_config_userconfig: `${tempFolder({ npmrc })}/npmrc`, CORP_TOKEN: "s3cret" };
    expect((await lookUp("@corp/tool", undefined, { env: own })).status).toBe("found");
    expect((await lookUp("@acme/notes", undefined, { env: own })).status).toBe("found");
    expect(scoped.requests).toEqual(["@corp/tool"]);
  });
});

it("a pinned npx command gets the dependency of its date on a warm cache", async () => {
  const release = (version, time) =>
    registry.publish("dep", version, { time, bin: {}, files: { "index.js": `module.exports = "${version}"` } });
  release("1.0.0", "2024-01-01");
  release("1.1.0", "2025-01-01");
  registry.publish("app", "1.0.0", {
    dependencies: { dep: "^1" },
    files: { "index.js": 'console.log(require("dep"))' },
  });
  const cwd = tempFolder();
  const npx = async (args) => (await execa("npx", args, { env, cwd })).stdout;
  const pinned = (resolved_at) => npx(pinnedNpxArgs({ name: "app", version: "1.0.0", resolved_at }));

  expect(await npx(["-y", "app@1.0.0"])).toBe("1.1.0");
  expect(await pinned("2024-06-01T00:00:00Z")).toBe("1.0.0");
  expect(await pinned("2025-06-01T00:00:00Z")).toBe("1.1.0");
  expect(await pinned("2024-06-01T00:00:00Z")).toBe("1.0.0");
});
