import { json } from "node:stream/consumers";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { lookUpDownloads } from "../../src/ecosystems/downloads.node.ts";
import { isMalware } from "../../src/ecosystems/facts.ts";
import { lookUpPackage } from "../../src/ecosystems/lookup.node.ts";
import { publicNpmApi } from "../../src/ecosystems/npm/config.node.ts";
import { lookUpAdvisories } from "../../src/ecosystems/osv.node.ts";
import { ownershipOf, ownsRepository } from "../../src/ecosystems/ownership.ts";
import { pythonIndexes } from "../../src/ecosystems/pypi/indexes.node.ts";
import { repositoryAddress } from "../../src/ecosystems/repository.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { lacks } from "../support/tools.ts";

const registry = await startNpmRegistry();
afterAll(registry.close);
const options = { env: { ...process.env, ...registry.env }, retries: 0 };
const npm = (name, version = "1.0.0") => ({ ecosystem: "npm", name, version });

async function service(variable, answer) {
  const server = await listen(async (request, response) => {
    const body = await answer(request.url, request.method === "POST" ? await json(request) : undefined);
    response.writeHead(body ? 200 : 500).end(JSON.stringify(body));
  });
  onTestFinished(server.close);
  return { env: { [variable]: server.url }, retries: 0 };
}

describe("advisories", () => {
  it("name the release that they are about, malware first, in a tree of more than one batch", async () => {
    registry.advise("dep-3", "1.0.0", "GHSA-aaaa", "Prototype\npollution");
    registry.advise("dep-4", "0.9.0", "GHSA-bbbb");
    registry.advise("dep-1100", "1.0.0", "MAL-2026-1");
    const tree = Array.from({ length: 1200 }, (_, index) => npm(`dep-${index}`));
    const { advisories } = await lookUpAdvisories([...tree, npm("dep-3")], options);
    expect(advisories).toEqual([
      { id: "MAL-2026-1", package: "dep-1100", version: "1.0.0" },
      { id: "GHSA-aaaa", package: "dep-3", version: "1.0.0", summary: "Prototype pollution" },
    ]);
    expect(advisories.map(isMalware)).toEqual([true, false]);
  });

  it("come from every page, and count when their summaries cannot be had", async () => {
    const page = ({ page_token, package: { ecosystem } }) =>
      page_token
        ? { vulns: [{ id: "B" }] }
        : ecosystem === "PyPI"
          ? { vulns: [{ id: "A" }], next_page_token: "2" }
          : {};
    const osv = await service("HIVE_MCP_OSV_URL", (_, body) => body && { results: body.queries.map(page) });
    const { advisories } = await lookUpAdvisories([npm("clean"), { ecosystem: "pip", name: "py", version: "1" }], osv);
    expect(advisories.map((advisory) => `${advisory.id} ${advisory.package}`)).toEqual(["A py", "B py"]);
  });

  it.each([
    ["fails", undefined],
    ["leaves a package out", { results: [] }],
    ["pages for ever", { results: [{ next_page_token: "again" }] }],
  ])("are unknown, not absent, when OSV %s", async (_, answer) => {
    const osv = await service("HIVE_MCP_OSV_URL", () => answer);
    expect((await lookUpAdvisories([npm("a")], osv)).status).toBe("unavailable");
  });
});

describe("downloads", () => {
  it("are the last week's", async () => {
    registry.setDownloads("@acme/notes", 1234);
    expect(await lookUpDownloads(npm("@acme/notes"), options)).toEqual({ status: "found", weekly: 1234 });
    const answer = (url) => url === "/api/packages/acme-notes/recent" && { data: { last_week: 56 } };
    const pypi = await service("HIVE_MCP_PYPI_DOWNLOADS_URL", answer);
    expect(await lookUpDownloads({ ecosystem: "pip", name: "Acme_Notes" }, pypi)).toEqual({
      status: "found",
      weekly: 56,
    });
  });

  it.each(["npm", "pip", "docker"])(
    "are not asked for when a %s package comes from a private registry",
    async (ecosystem) => {
      const own = { HIVE_MCP_NPM_DOWNLOADS_URL: "", HIVE_MCP_PYPI_DOWNLOADS_URL: "", UV_DEFAULT_INDEX: registry.url };
      const env = { ...options.env, ...own };
      expect(await lookUpDownloads({ ecosystem, name: "internal" }, { env })).toEqual({ status: "uncounted" });
    },
  );
});

describe("the public services' addresses", () => {
  it("come from npm, for a package of its own default registry alone", async () => {
    const unconfigured = {
      PATH: process.env.PATH,
      npm_config_userconfig: "/none/user",
      npm_config_globalconfig: "/none/global",
    };
    expect(await publicNpmApi("notes", unconfigured)).toMatch(/^https:\/\/api\.[\w.]+$/);
    expect(await publicNpmApi("notes", options.env)).toBeUndefined();
  });

  it.skipIf(lacks("uv"))("come from uv, after any index that the user names", async () => {
    const indexes = [];
    for await (const index of pythonIndexes({ PATH: process.env.PATH, UV_INDEX: "own=http://127.0.0.1:9/simple" }))
      indexes.push(index);
    expect(indexes).toEqual(["http://127.0.0.1:9/simple", expect.stringMatching(/^https:\/\/pypi\.\w+\/simple$/)]);
  });

  it("are not guessed: with no uv, a PyPI look-up is unavailable and says why", async () => {
    expect(await lookUpPackage({ ecosystem: "pip", name: "notes" }, { env: { PATH: "/none" } })).toEqual({
      status: "unavailable",
      reason: expect.stringContaining("UV_DEFAULT_INDEX"),
    });
  });
});

describe("ownership", () => {
  it.each([
    "acme/notes",
    "github:acme/notes#main",
    "github.com/acme/notes",
    "git@github.com:acme/notes.git",
    "git://github.com/acme/notes.git",
    "git+ssh://git@github.com:acme/notes.git",
    "git+https://token@github.com/acme/notes.git/",
  ])("reads the repository %s", (written) => expect(repositoryAddress(written)).toBe("https://github.com/acme/notes"));

  it.each(["", "javascript:alert(1)", "file:///etc", "none"])("reads no repository in %j", (written) =>
    expect(repositoryAddress(written)).toBeUndefined(),
  );

  it.each([
    ["https://github.com/Acme/Notes", true],
    ["https://github.com/acme/notes-fork", false],
    ["https://github.com.example.org/acme/notes", false],
    [undefined, null],
  ])("a package that names %s matches a folder of acme/notes: %s", (repository, repository_matches) => {
    const manifest = { repository: "https://github.com/acme/notes/tree/main/mcp" };
    expect(ownershipOf(manifest, { repository, provenance: true })).toEqual({ repository_matches, provenance: true });
  });

  it("a login owns its own repositories on GitHub, in any case", () => {
    expect(ownsRepository("AcmeCorp", "https://github.com/acmecorp/notes")).toBe(true);
    expect(ownsRepository("acme", "https://github.com/acmecorp/notes")).toBe(false);
    expect(ownsRepository("acmecorp", "https://gitlab.com/acmecorp/notes")).toBe(false);
  });
});
