import { createHook } from "node:async_hooks";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { indexEntry } from "../../src/catalog/index.ts";
import { makeLock } from "../../src/ecosystems/lock.ts";
import { treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { fetchOptions } from "../../src/ecosystems/npm/fetch/connections.node.ts";
import { downloadTarball } from "../../src/ecosystems/npm/fetch/download.node.ts";
import { fixturePackage } from "../probe/support.ts";
import { tempFolder, writeFiles } from "../support/folders.ts";
import { tempHome } from "../support/home.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { manifestOf } from "../support/registry.ts";
import { lacks } from "../support/tools.ts";

const npm = await startNpmRegistry();
afterAll(() => npm.close());

const release = { name: "@example/notes", version: "1.0.0" };
const digest = npm.publish(release.name, release.version, fixturePackage({}));
const tarball = Buffer.from(await (await fetch(`${npm.url}@example/notes/-/notes-1.0.0.tgz`)).arrayBuffer());
const lock = makeLock("npm", [{ ...release, digests: [digest] }]);
const pin = {
  ecosystem: "npm",
  ...release,
  digest,
  resolved_at: "2021-01-01T00:00:00Z",
  tree_digest: treeDigest(lock),
};
const root = tempFolder({
  "index.json": { servers: { notes: { ...indexEntry({ manifest: manifestOf("notes") }), package: pin } } },
  "registry/servers/notes/lock.json": lock,
});

/** Installs the locked entry as a user with this `~/.npmrc`, and gives the findings. */
async function installWith(npmrc, env = {}) {
  const user = tempHome({ index: join(root, "index.json"), env });
  writeFiles(user.home, { ".npmrc": npmrc.join("\r\n") });
  return (await user.json(["install", "notes"])).findings;
}

async function hostOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

test("tries again after a server error, and after a download that breaks off", async () => {
  const answers = [
    (response) => response.writeHead(503).end(),
    (response) =>
      response.writeHead(200, { "content-length": tarball.length }).write(tarball.subarray(0, 99), () => {
        setTimeout(() => response.destroy(), 200);
      }),
    (response) => response.end(tarball),
  ];
  const registry = await listen((_, response) => answers.shift()(response));
  onTestFinished(registry.close);
  expect(await installWith([`registry=${registry.url}`, "cafile=/no/such/file.pem"])).toEqual([]);
  expect(answers).toEqual([]);
});

test.each([
  [
    "a password",
    (host) => [`registry=http://${host}/npm`, `//${host}/npm/:username=me`, `//${host}/npm/:_password=cHc=`],
  ],
  ["a password in the address", (host) => [`registry=http://me:pw@${host}/npm/`]],
  ["variables", () => ["@example:registry=http://${HOST}/npm/", "//${HOST}/npm/:_auth=${AUTH}"]],
])("signs in to a private registry with %s", async (_, npmrcFor) => {
  const registry = await listen(({ url, headers }, response) => {
    const isAllowed = url.startsWith("/npm/@example/") && headers.authorization === `Basic ${btoa("me:pw")}`;
    response.writeHead(isAllowed ? 200 : 401).end(isAllowed ? tarball : "");
  });
  onTestFinished(registry.close);
  const npmrc = [`registry=${registry.url}/other/`, ...npmrcFor(registry.host)];
  expect(await installWith(npmrc, { HOST: registry.host, AUTH: btoa("me:pw") })).toEqual([]);
});

async function selfSigned() {
  const folder = tempFolder();
  const subject = ["-subj", "/CN=registry", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"];
  await execa({ cwd: folder })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem ${subject}`;
  const [keyFile, certFile] = ["key.pem", "cert.pem"].map((file) => join(folder, file));
  return { keyFile, certFile, key: readFileSync(keyFile), cert: readFileSync(certFile) };
}

test.skipIf(lacks("openssl"))("shows a client certificate to a registry that asks for one", async () => {
  const [{ key, cert, certFile }, own] = await Promise.all([selfSigned(), selfSigned()]);
  const tls = { key, cert, ca: own.cert, requestCert: true };
  const registry = await hostOf(createServer(tls, (_, response) => response.end(tarball)));
  const npmrc = [`registry=https://${registry}/`, "fetch-retries=0", `cafile=${certFile}`];
  const identity = [`//${registry}/:certfile=${own.certFile}`, `//${registry}/:keyfile=${own.keyFile}`];

  expect(await installWith(npmrc)).toMatchObject([{ code: "INSTALL_UNAVAILABLE" }]);
  expect(await installWith([...npmrc, ...identity])).toEqual([]);
});

test.skipIf(lacks("openssl"))("uses the user's proxy, and trusts a certificate only through `cafile`", async () => {
  const [{ key, cert, certFile }, other] = await Promise.all([selfSigned(), selfSigned()]);
  const registry = await hostOf(createServer({ key, cert }, (_, response) => response.end(tarball)));
  const tunnels = [];
  function tunnel({ url }, client) {
    tunnels.push(url);
    const upstream = connect(Number(registry.split(":")[1]), "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  }
  const proxy = await hostOf(createHttpServer().on("connect", tunnel));
  const tlsProxy = await hostOf(createServer({ key, cert }).on("connect", tunnel));
  const npmrc = [`registry=https://${registry}/`, "fetch-retries=0"];
  const trusting = [...npmrc, `cafile=${certFile}`];
  const mistrusting = [...npmrc, `cafile=${other.certFile}`];

  for (const settings of [npmrc, mistrusting])
    expect(await installWith(settings)).toMatchObject([
      { code: "INSTALL_UNAVAILABLE", what: expect.stringContaining("SELF_SIGNED") },
    ]);
  expect(await installWith([...mistrusting, "strict-ssl=false", `https-proxy=https://${tlsProxy}`])).toEqual([]);
  expect(await installWith([...trusting, `https-proxy=http://${proxy}`])).toEqual([]);
  expect(await installWith(trusting, { HTTPS_PROXY: `http://${proxy}` })).toEqual([]);
  expect(await installWith([...trusting, `proxy=http://${proxy}`, "noproxy=127.0.0.1"])).toEqual([]);
  expect(tunnels).toEqual([registry, registry, registry]);
});

test("downloads that start together look the registry's name up once", async () => {
  const registry = await listen((_, response) => response.end(tarball));
  onTestFinished(registry.close);
  const options = fetchOptions({ registry: registry.url.replace("127.0.0.1", "localhost") });
  const started = [];
  const hook = createHook({ init: (_, type) => void started.push(type) }).enable();
  const downloads = Array.from({ length: 8 }, () => downloadTarball(lock.packages[0], options));
  expect(await Promise.all(downloads).finally(() => hook.disable())).toEqual(Array(8).fill(tarball));
  expect(started.filter((type) => type === "GETADDRINFOREQWRAP")).toHaveLength(1);
});
