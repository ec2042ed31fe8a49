import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { create as createTar } from "tar";
import { afterAll, describe, expect, it, vi } from "vitest";
import { installPackage } from "../../src/ecosystems/install.node.ts";
import { makeLock } from "../../src/ecosystems/lock.ts";
import { resolveNpm } from "../../src/ecosystems/npm/resolve.node.ts";
import { packageCommandOf } from "../../src/ecosystems/package-command.ts";
import { tempFolder } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";

// Vitest gives a half-loaded module to the second of two tests that import it at the same moment.
await import("../../src/ecosystems/npm/install.node.ts");

const npm = await startNpmRegistry({ token: "the-registry-token" });

/** A registry for the `@private` scope that keeps its tarballs outside its own path, and wants a token for both. */
const privateTarballs = new Map();
const other = await listen((request, response) => {
  if (request.headers.authorization !== "Bearer private-token") return void response.writeHead(401).end();
  const [, kind, name] = /^\/(npm\/@private%2f|files\/)([\w-]+)$/i.exec(request.url) ?? [];
  const tarball = privateTarballs.get(name);
  if (!tarball) return void response.writeHead(404).end();
  if (kind === "files/") return void response.end(tarball);
  const dist = { tarball: `${other.url}/files/${name}`, integrity: digestOf(tarball) };
  const versions = { "1.0.0": { name: `@private/${name}`, version: "1.0.0", dist } };
  response.end(JSON.stringify({ name: `@private/${name}`, "dist-tags": { latest: "1.0.0" }, versions }));
});

const settings = {
  ...npm.env,
  "npm_config_@private:registry": `${other.url}/npm/`,
  [`npm_config_//${other.host}/npm/:_authToken`]: "private-token",
  // None of these may change the tree. npm 11.13 refuses the first beside a date.
  npm_config_min_release_age: "100000",
  npm_config_omit: "optional",
  npm_config_install_strategy: "nested",
};
for (const [name, value] of Object.entries(settings)) vi.stubEnv(name, value);
afterAll(() => Promise.all([npm.close(), other.close()]));

const digestOf = (bytes) => `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
const PROGRAM = { files: { "index.js": "" } };
const requestFor = (name) => ({
  command: packageCommandOf({ command: "npx", args: ["-y", name] }),
  pin: { resolved_at: "2025-01-01T00:00:00Z" },
});

async function install(name, more = {}) {
  const folder = join(tempFolder(), "tree");
  const installed = await installPackage({ ...requestFor(name), folder, ...more });
  const versionAt = (path) =>
    JSON.parse(readFileSync(join(folder, "node_modules", path, "package.json"), "utf8")).version;
  return { ...installed, folder, versionAt, has: (path) => existsSync(join(folder, "node_modules", path)) };
}

function publishPrivately(name, prepare = (_folder) => [], options = {}) {
  const cwd = tempFolder({
    "package/package.json": { name: `@private/${name}`, version: "1.0.0", directories: { bin: "./programs" } },
    "package/programs/start": "#!/usr/bin/env node\r\n",
  });
  const file = join(cwd, "package.tgz");
  createTar({ cwd, file, sync: true, gzip: true, ...options }, ["package", ...prepare(cwd)]);
  privateTarballs.set(name, readFileSync(file));
}

describe.concurrent("installing from npm", () => {
  it("locks every platform's packages, and installs this one's with nesting, aliases, bundles and programs", async () => {
    npm.publish("shared", "1.0.0");
    npm.publish("shared", "2.0.0", PROGRAM);
    npm.publish("middle", "1.0.0", { dependencies: { shared: "^1.0.0" } });
    npm.publish("native-here", "1.0.0", { os: [process.platform], cpu: ["!s390"] });
    npm.publish("native-elsewhere", "1.0.0", { os: ["sunos"] });
    npm.publish("whole", "1.0.0", {
      files: { "index.js": "", "node_modules/inside/package.json": '{"name":"inside","version":"3.0.0"}' },
      dependencies: { middle: "1", shared: "2", nickname: "npm:shared@1", inside: "3" },
      bundleDependencies: ["inside"],
      optionalDependencies: { "native-here": "1", "native-elsewhere": "1" },
    });

    const lock = await resolveNpm(requestFor("whole"));
    expect(npm.requests).not.toContain("middle/-/middle-1.0.0.tgz");
    expect(lock.packages.map(({ digests: _, ...locked }) => locked)).toEqual([
      { name: "inside", version: "3.0.0", bundled: true, path: "node_modules/whole/node_modules/inside" },
      { name: "middle", version: "1.0.0" },
      { name: "native-elsewhere", version: "1.0.0", optional: true, os: ["sunos"] },
      { name: "native-here", version: "1.0.0", optional: true, os: [process.platform], cpu: ["!s390"] },
      { name: "shared", version: "1.0.0", path: "node_modules/middle/node_modules/shared" },
      { name: "shared", version: "1.0.0", path: "node_modules/nickname" },
      { name: "shared", version: "2.0.0" },
      { name: "whole", version: "1.0.0" },
    ]);

    const { has, versionAt } = await install("whole", { lock, sandbox: true });
    const paths = ["shared", "middle/node_modules/shared", "nickname", "whole/node_modules/inside"];
    expect(paths.map(versionAt)).toEqual(["2.0.0", "1.0.0", "1.0.0", "3.0.0"]);
    expect(["native-here", "native-elsewhere", ".bin/shared"].map(has)).toEqual([true, false, true]);
  });

  it("names a locked package that is no longer published, even an optional one", async () => {
    const digest = npm.publish("stays", "1.0.0", PROGRAM);
    const lock = makeLock("npm", [
      { name: "stays", version: "1.0.0", digests: [digest] },
      { name: "gone", version: "1.1.0", optional: true, digests: ["sha512-AAAA"] },
    ]);
    await expect(install("stays", { lock })).rejects.toMatchObject({
      findings: [{ code: "INSTALL_FAILED", what: "The package registry does not have gone@1.1.0" }],
    });
  });

  it("follows a private registry to a tarball outside its path, with its token", async () => {
    publishPrivately("apart");
    const { program, folder } = await install("@private/apart");
    expect(readFileSync(join(folder, program), "utf8")).toBe("#!/usr/bin/env node\n");
  });

  it("unpacks no link, and nothing outside the package's folder", async () => {
    const addEscapes = (cwd) => {
      symlinkSync(cwd, join(cwd, "package/link"));
      mkdirSync(join(cwd, "package/a/b"), { recursive: true });
      return ["package/a/b/../../../package/package.json"];
    };
    const climb = (entry) => {
      entry.path = entry.path.replace(/.*\.\..*/, "package/../../escaped");
    };
    publishPrivately("escapes", addEscapes, { preservePaths: true, onWriteEntry: climb });
    const { folder } = await install("@private/escapes");
    const files = readdirSync(join(folder, ".."), { recursive: true });
    expect(files.filter((path) => /(link|escaped)$/.test(path))).toEqual([]);
  });
});
