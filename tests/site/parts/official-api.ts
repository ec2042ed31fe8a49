import { existsSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, it } from "vitest";
import { corpusFolder, NO_CORPUS } from "../../../bench/corpus.ts";
import { serverJson } from "../../../src/catalog/site/server-json.ts";
import { entryNames } from "../../../src/formats/registry-folder.node.ts";
import { defaultSettings } from "../../../src/formats/settings.ts";
import { pinManifest } from "../../../src/launch/pin.ts";
import { DATA_SETS } from "../../support/data-sets.ts";
import { readJson } from "../../support/folders.ts";
import { manifestOf } from "../../support/registry.ts";
import { built, url } from "../built.ts";

const SCHEMA = join(corpusFolder, "../official-registry/server.schema.json");
const object = (required, properties = {}) => ({ type: "object", required, properties });
const text = (maxLength, more) => ({ type: "string", minLength: 1, maxLength, ...more });
const list = (items) => ({ type: "array", items });
/** What that registry most often refuses a server for. It holds where the whole schema is not at hand. */
const MAIN_RULES = object(["name", "description", "version"], {
  name: text(200, { pattern: "^[a-zA-Z0-9.-]+/[a-zA-Z0-9._-]+$" }),
  description: text(100),
  title: text(100),
  version: text(255),
  repository: object(["url", "source"]),
  packages: list(
    object(["registryType", "identifier", "transport"], {
      version: { not: { const: "latest" } },
      environmentVariables: list(object(["name"])),
      packageArguments: list(object(["type"], { type: { enum: ["named", "positional"] } })),
    }),
  ),
  remotes: list(object(["type", "url"], { type: { enum: ["streamable-http", "sse"] } })),
});
const FACTS = "io.modelcontextprotocol.registry/official";

const get = async (path) => (await fetch(url(`v0.1/servers${path}`))).json();
const versions = (name) => `/${encodeURIComponent(`io.github.acme/${name}`)}/versions`;
const written = (manifest) => JSON.parse(JSON.stringify(serverJson(manifest, defaultSettings)));

/** The arguments that a client of that API puts together. */
const argumentsOf = ({ runtimeArguments, identifier, version, packageArguments }) => [
  ...runtimeArguments.flatMap(({ name, value }) => (value === undefined ? name : [name, value])),
  version ? `${identifier}@${version}` : identifier,
  ...packageArguments.map(({ value }) => value),
];

describe("the official registry's API", () => {
  it("lists every server once, with no cursor and no live HTML", async () => {
    const { servers, metadata } = await get("?limit=50&version=latest");
    const names = Object.keys(JSON.parse(built("registry_index.json")).servers);
    expect(metadata).toEqual({ count: names.filter((name) => !["recalled", "infected"].includes(name)).length });
    expect(servers).toHaveLength(metadata.count);
    expect(built("v0.1/servers/index.html")).not.toContain("<");
  });

  it("answers for the latest version, an earlier one, and the list of them", async () => {
    const latest = await get(`${versions("tickets")}/latest`);
    expect(latest).toEqual(await get(`${versions("tickets")}/1.0.0`));
    expect(latest.server).toEqual(JSON.parse(built("v0.1/servers/io.github.acme/tickets/server.json")));
    expect((await get(`${versions("tickets")}/0.9.0`))._meta[FACTS]).toMatchObject({ isLatest: false });
    expect((await get(versions("tickets"))).servers.map(({ server }) => server.version)).toEqual(["1.0.0", "0.9.0"]);
  });

  it("launches the pinned release, and asks for its credentials", async () => {
    const [npm] = (await get(`${versions("tickets")}/latest`)).server.packages;
    expect(argumentsOf(npm).join(" ")).toBe(
      "-y --ignore-scripts --before 2025-01-02T00:00:00Z --fetch-retry-mintimeout 100 @example/tickets@2.3.4+20250102000000 --domain={TICKETS_DOMAIN}",
    );
    expect(npm.packageArguments[0].variables.TICKETS_DOMAIN).toMatchObject({ isRequired: true, isSecret: false });
    expect(npm.environmentVariables[0]).toMatchObject({ name: "TICKETS_TOKEN", isRequired: true, isSecret: true });
  });

  it("gives a remote server its own address, never the bridge", async () => {
    const { server } = await get(`${versions("weather")}/latest`);
    expect(server.packages).toBeUndefined();
    expect(server.remotes).toMatchObject([
      {
        type: "streamable-http",
        url: "https://weather.example.com/{REGION}/mcp",
        variables: { REGION: { default: "eu" } },
        headers: [
          { name: "Authorization", value: "Bearer {WEATHER_KEY}", variables: { WEATHER_KEY: { isSecret: true } } },
        ],
      },
    ]);
  });

  it("marks what is deprecated, and leaves a withdrawn server nothing to launch", async () => {
    expect((await get(`${versions("old-tickets")}/latest`))._meta[FACTS].status).toBe("deprecated");
    const { server, _meta } = await get(`${versions("recalled")}/latest`);
    expect([_meta[FACTS].status, server.packages, server.remotes]).toEqual(["deleted", undefined, undefined]);
  });

  it("names an image by its digest, with no version", () => {
    const digest = `sha256:${"a".repeat(64)}`;
    const stdio = { command: "docker", args: ["run", "-i", "--rm", "ghcr.io/acme/box"] };
    const pin = { ecosystem: "docker", name: "ghcr.io/acme/box", version: "1", digest, resolved_at: "" };
    const [image] = written(pinManifest(manifestOf("box", { stdio }), pin)).packages;
    expect(image).toMatchObject({ registryType: "oci", identifier: `ghcr.io/acme/box@${digest}` });
    expect(image).not.toHaveProperty("version");
  });

  async function misfits(schema) {
    const ajv = addFormats(new Ajv({ strict: false }));
    const fits = ajv.compile(schema);
    const { servers } = await get("");
    const real = entryNames(".").map((name) => readJson("registry/servers", name, "manifest.json"));
    const others = DATA_SETS.flatMap((set) => (set.isAbsent ? [] : set.servers().map(({ manifest }) => manifest)));
    const all = [...servers.map(({ server }) => server), ...[...real, ...others].map(written)];
    return all.flatMap((server) => (fits(server) ? [] : `${server.name}: ${ajv.errorsText(fits.errors)}`));
  }

  it("keeps to the official registry's main rules", async () => {
    expect(await misfits(MAIN_RULES)).toEqual([]);
  });

  it.skipIf(!existsSync(SCHEMA))(`fits the official schema (left out when ${NO_CORPUS})`, async () => {
    expect(await misfits(readJson(SCHEMA))).toEqual([]);
  });
});
