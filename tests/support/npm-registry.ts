import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { json } from "node:stream/consumers";
import { create as createTar } from "tar";
import { listen } from "./loopback.ts";

/** Any other field goes into package.json: `dependencies`, `scripts`, `repository`, `description`, `license`. */
export interface Publication extends Record<string, unknown> {
  /** By path. A file that `bin` names gets a `#!` line for Node if it has none. */
  files?: Record<string, string>;
  /** The default is `index.js`, when there is such a file. */
  bin?: string | Record<string, string>;
  /** When it was published. The default is long ago. */
  time?: string | Date;
  deprecated?: string;
  provenance?: boolean;
  /** The default is `latest`. */
  tag?: string;
}

interface Packument {
  name: string;
  "dist-tags": Record<string, string>;
  versions: Record<string, object>;
  time: Record<string, string>;
}

function pack(scratch: string, files: Record<string, string>, programs: string[]): Buffer {
  const cwd = mkdtempSync(join(scratch, "pack-"));
  for (const [path, text] of Object.entries(files)) {
    const isProgram = programs.some((program) => join(program) === join(path));
    const content = isProgram && !text.startsWith("#!") ? `#!/usr/bin/env node\n${text}` : text;
    mkdirSync(dirname(join(cwd, "package", path)), { recursive: true });
    writeFileSync(join(cwd, "package", path), content, { mode: isProgram ? 0o755 : 0o644 });
  }
  const file = join(cwd, "package.tgz");
  createTar({ cwd, file, sync: true, gzip: true, portable: true, noMtime: true }, ["package"]);
  return readFileSync(file);
}

/**
 * A loopback registry that the real npm and npx install from. It also stands in for OSV and for the download counts,
 * so that a command run with its `env` asks nothing of the outside. It lives in this process: never wait for a
 * child synchronously.
 */
export async function startNpmRegistry({ token }: { token?: string } = {}) {
  const scratch = mkdtempSync(join(tmpdir(), "hive-npm-"));
  const packuments = new Map<string, Packument>();
  const tarballs = new Map<string, Buffer>();
  const downloads = new Map<string, number>();
  const advisories: { name: string; version: string; id: string; summary?: string }[] = [];
  const requests: string[] = [];
  let outage: number | undefined;

  function answer(path: string, body: unknown): unknown {
    if (path === "v1/querybatch") {
      const { queries } = body as { queries: { package: { name: string }; version?: string }[] };
      const results = queries.map((query) => ({
        vulns: advisories.filter(
          ({ name, version }) => name === query.package.name && version === (query.version ?? version),
        ),
      }));
      return { results };
    }
    if (path.startsWith("v1/vulns/")) return advisories.find(({ id }) => path === `v1/vulns/${id}`);
    const weekly = downloads.get(path.replace("downloads/point/last-week/", "count:"));
    return weekly === undefined ? (tarballs.get(path) ?? packuments.get(path)) : { downloads: weekly };
  }

  const server = await listen(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "", "http://registry").pathname.slice(1));
    requests.push(path);
    if (outage) return void response.writeHead(outage).end();
    if (token && request.headers.authorization !== `Bearer ${token}`) return void response.writeHead(401).end();
    const found = answer(path, path === "v1/querybatch" ? await json(request) : undefined);
    if (Buffer.isBuffer(found)) return void response.end(found);
    response.writeHead(found ? 200 : 404, { "content-type": "application/json" });
    response.end(JSON.stringify(found ?? { error: "Not found" }));
  });
  const userconfig = join(scratch, "npmrc");
  writeFileSync(userconfig, token ? `//${server.host}/:_authToken=${token}\n` : "");

  return {
    url: `${server.url}/`,
    host: server.host,
    /** The paths that were asked for, in order. */
    requests,
    /** Points npm, npx and hive-mcp here, with a cache of their own. */
    env: {
      npm_config_registry: `${server.url}/`,
      npm_config_userconfig: userconfig,
      npm_config_cache: join(scratch, "cache"),
      npm_config_audit: "false",
      npm_config_fund: "false",
      npm_config_update_notifier: "false",
      npm_config_fetch_retries: "0",
      HIVE_MCP_OSV_URL: server.url,
      HIVE_MCP_NPM_DOWNLOADS_URL: server.url,
      HIVE_MCP_PYPI_DOWNLOADS_URL: server.url,
    },

    /** Publishes a release, or replaces one. Gives its digest. */
    publish(name: string, version: string, publication: Publication = {}): string {
      const { files = {}, time = "2020-01-01", deprecated, provenance, tag = "latest", ...fields } = publication;
      const shortName = name.replace(/.*\//, "");
      const named = publication.bin ?? ("index.js" in files ? "index.js" : {});
      const bin = typeof named === "string" ? { [shortName]: named } : named;
      const manifest = { name, version, ...fields, bin };
      const tarball = pack(scratch, { ...files, "package.json": JSON.stringify(manifest) }, Object.values(bin));
      const path = `${name}/-/${shortName}-${version}.tgz`;
      const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
      const attestations = provenance ? { provenance: { predicateType: "https://slsa.dev/provenance/v1" } } : undefined;
      const packument = packuments.get(name) ?? { name, "dist-tags": {}, versions: {}, time: {} };
      const dist = { tarball: `${server.url}/${path}`, integrity, attestations };
      packument.versions[version] = { ...manifest, deprecated, dist };
      packument.time[version] = new Date(time).toISOString();
      packument["dist-tags"][tag] = version;
      packuments.set(name, packument);
      tarballs.set(path, tarball);
      return integrity;
    },
    unpublish(name: string) {
      packuments.delete(name);
      for (const path of tarballs.keys()) if (path.startsWith(`${name}/-/`)) tarballs.delete(path);
    },
    /** Has OSV report a release. An id that starts with `MAL-` is malware. */
    advise: (name: string, version: string, id: string, summary?: string, details?: object) =>
      void advisories.push({ name, version, id, summary, ...details }),
    setDownloads: (name: string, weekly: number) => void downloads.set(`count:${name}`, weekly),
    /** Answers everything with this status, until it is called with none. */
    setOutage(status?: number) {
      outage = status;
    },
    async close() {
      await server.close();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
