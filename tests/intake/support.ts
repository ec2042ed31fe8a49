import { onTestFinished } from "vitest";
import { hiveMcpJson } from "../support/cli.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { tempRegistry } from "../support/registry.ts";

const FACTS = "io.modelcontextprotocol.registry/official";

const itemOf = (server, facts) => ({
  server: { description: "Keep track of things", version: "1.0.0", ...server },
  _meta: { [FACTS]: { status: "active", publishedAt: "2020-01-01T00:00:00Z", isLatest: true, ...facts } },
});

/** A record of the npm package `@acme/NAME`. `release` has further fields of the package. */
export const npmRecord = (name, { release = {}, facts = {}, ...server } = {}) =>
  itemOf(
    {
      name: `io.github.acme/${name}`,
      repository: { url: `https://github.com/acme/${name}`, source: "github" },
      packages: [
        {
          registryType: "npm",
          identifier: `@acme/${name}`,
          version: "1.0.0",
          transport: { type: "stdio" },
          ...release,
        },
      ],
      ...server,
    },
    facts,
  );

export const remoteRecord = (name, url, { headers = [], facts = {} } = {}) =>
  itemOf({ name, remotes: [{ type: "streamable-http", url, headers }] }, facts);

/** The fields of an entry that intake made, before the registry moved to the account that it has now. */
export const unclaimedFields = (registry, name, evidence = []) => ({
  maintainer: { name: "Registry intake", github: "former-owner" },
  origin: { registry, name, version: "1.0.0", taken_by: "former-owner", evidence },
});

export const setStatus = (record, status) => Object.assign(record._meta[FACTS], { status });

export async function serve(listener) {
  const server = await listen(listener);
  onTestFinished(server.close);
  return server;
}

/** A registry with the `v0.1` API. `unlisted` has records that only their own address shows. */
export async function startSource(records, pageSize = 2) {
  const source = { records, unlisted: [], cursors: [] };
  const { url } = await serve((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://source");
    const send = (body) => response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? {}));
    const name = /^\/v0\.1\/servers\/([^/]+)\/versions\/latest$/.exec(pathname)?.[1];
    if (name)
      return send([...source.records, ...source.unlisted].find((it) => it.server.name === decodeURIComponent(name)));
    if (pathname !== "/v0.1/servers") return send(undefined);
    const start = Number(searchParams.get("cursor"));
    if (Number.isNaN(start)) return response.writeHead(500).end();
    source.cursors.push(start);
    const end = start + pageSize;
    send({
      servers: source.records.slice(start, end),
      metadata: end < source.records.length ? { nextCursor: `${end}` } : {},
    });
  });
  return Object.assign(source, { url });
}

/** A registry, a source with these records, a stand-in for npm and OSV, and the command that joins them. */
export async function intakeSetup(records, manifests = [], files = {}) {
  const [source, npm] = await Promise.all([startSource(records), startNpmRegistry()]);
  onTestFinished(npm.close);
  const root = tempRegistry(manifests, files);
  const intake = (args = ["--write"], env = {}) =>
    hiveMcpJson(["registry", "intake", "--from", source.url, ...args], { cwd: root, env: { ...npm.env, ...env } });
  return { root, source, npm, intake };
}

/** Each server's name, without its namespace, with its code. */
export const codesByName = (setbacks) =>
  Object.fromEntries(setbacks.map(({ source, code }) => [source.replace(/.*\//, ""), code]));
