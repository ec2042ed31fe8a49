import { createHash } from "node:crypto";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { lookUpPackage } from "../../src/ecosystems/lookup.node.ts";
import { repositoryApi } from "../../src/ecosystems/oci/client.node.ts";
import { tempFolder } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { lacks } from "../support/tools.ts";

const lookUp = (name, reference = {}, options = {}) =>
  lookUpPackage({ ecosystem: "docker", name, ...reference }, { privateHosts: ["127.0.0.1"], retries: 0, ...options });
const digestOf = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

it.each([
  ["redis", "https://registry-1.docker.io/v2/library/redis"],
  ["docker.io/mcp/fetch", "https://registry-1.docker.io/v2/mcp/fetch"],
  ["ghcr.io/acme/a/b", "https://ghcr.io/v2/acme/a/b"],
  ["localhost:5000/a", "http://localhost:5000/v2/a"],
])("the image %s is at %s", (image, api) => expect(repositoryApi(image)).toBe(api));

it("works out the digest when the registry sends none, but not from a page that is no manifest", async () => {
  const manifest = '{ "schemaVersion": 2 }\n';
  const registry = await listen((request, response) =>
    response.end(request.url.includes("/app/") ? manifest : "<html>"),
  );
  onTestFinished(registry.close);
  expect((await lookUp(`${registry.host}/app`)).package.digest).toBe(digestOf(manifest));
  expect(await lookUp(`${registry.host}/sign-in`)).toMatchObject({ status: "unavailable" });
});

describe.skipIf(lacks("docker-registry"))("against a real registry", () => {
  let host: string;
  let digest: string;
  let stop = () => {};
  afterAll(() => stop());

  async function put(url, mediaType, value) {
    const body = JSON.stringify(value);
    const address = typeof url === "function" ? url(digestOf(body)) : url;
    const { status } = await fetch(address, { method: "PUT", headers: { "content-type": mediaType }, body });
    expect(status).toBe(201);
    return { mediaType, digest: digestOf(body), size: body.length };
  }

  async function pushImage(api, settings) {
    const upload = (await fetch(`${api}/blobs/uploads/`, { method: "POST" })).headers.get("location");
    const blob = await put((digest) => `${upload}&digest=${digest}`, "application/octet-stream", settings);
    const config = { ...blob, mediaType: "application/vnd.oci.image.config.v1+json" };
    const mediaType = "application/vnd.oci.image.manifest.v1+json";
    return put((digest) => `${api}/manifests/${digest}`, mediaType, {
      schemaVersion: 2,
      mediaType,
      config,
      layers: [],
    });
  }

  beforeAll(async () => {
    const free = await listen(() => {});
    await free.close();
    host = free.host;
    const settings = { version: "0.1", storage: { inmemory: {} }, http: { addr: host } };
    const server = execa("docker-registry", ["serve", `${tempFolder({ "config.yml": settings })}/config.yml`], {
      reject: false,
      stdio: "ignore",
    });
    stop = () => server.kill();
    await vi.waitFor(() => fetch(`http://${host}/v2/`), { timeout: 60_000 });

    const api = `http://${host}/v2/acme/notes`;
    const Labels = { "org.opencontainers.image.source": "https://github.com/acme/notes.git" };
    const manifests = [
      { ...(await pushImage(api, {})), annotations: { "vnd.docker.reference.type": "attestation-manifest" } },
      await pushImage(api, { created: "2026-03-01T08:00:00Z", config: { Labels } }),
    ];
    const mediaType = "application/vnd.oci.image.index.v1+json";
    ({ digest } = await put(`${api}/manifests/1.0`, mediaType, { schemaVersion: 2, mediaType, manifests }));
  });

  it("a tag gives the digest of its index, with the labels of an image in it", async () => {
    expect((await lookUp(`${host}/acme/notes`, { version: "1.0" })).package).toMatchObject({
      version: "1.0",
      digest,
      publishedAt: "2026-03-01T08:00:00Z",
      repository: "https://github.com/acme/notes",
      provenance: true,
    });
  });

  it("a digest is found without its tag", async () => {
    expect((await lookUp(`${host}/acme/notes`, { digest })).package.digest).toBe(digest);
  });

  it("a missing repository differs from a missing tag", async () => {
    expect(await lookUp(`${host}/acme/other`)).toMatchObject({ status: "missing", absent: "package" });
    expect(await lookUp(`${host}/acme/notes`, { version: "2" })).toMatchObject({
      status: "missing",
      absent: "version",
    });
  });

  it("an image on a private host that the settings do not name is not asked for", async () => {
    const lookup = await lookUp(`${host}/acme/notes`, { version: "1.0" }, { privateHosts: [] });
    expect(lookup).toMatchObject({ status: "unavailable", reason: expect.stringContaining("private_hosts") });
  });
});

describe("a registry that wants a token", () => {
  async function challenging(challenge) {
    const methods = [];
    const server = await listen(({ url, headers, method }, response) => {
      if (url === "/token?service=hub&scope=repository%3Aopen%3Apull") return response.end('{"access_token":"anon"}');
      if (url.startsWith("/token")) return response.writeHead(403).end();
      methods.push(method);
      if (headers.authorization === "Bearer anon")
        return response.setHeader("docker-content-digest", digestOf("image")).end();
      response.writeHead(401, { "www-authenticate": challenge(headers.host, url.split("/")[2]) }).end();
    });
    onTestFinished(server.close);
    return { host: server.host, methods };
  }
  const bearer = (host, name) => `Bearer realm="http://${host}/token",service="hub",scope="repository:${name}:pull"`;

  it("gets an anonymous one, and spends no pull on a digest", async () => {
    const { host, methods } = await challenging(bearer);
    expect((await lookUp(`${host}/open`, {}, { digestOnly: true })).package.digest).toBe(digestOf("image"));
    expect(methods).toEqual(["HEAD", "HEAD"]);
  });

  it("has no image where it refuses one", async () => {
    expect((await lookUp(`${(await challenging(bearer)).host}/closed`)).status).toBe("missing");
  });

  it("says nothing about an image when it wants a password", async () => {
    expect((await lookUp(`${(await challenging(() => 'Basic realm="corp"')).host}/open`)).status).toBe("unavailable");
  });
});
