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

test.skipIf(lacks("openssl"))("uses the user's proxy, and trusts a certificate only through `cafile`", async () => {
  const folder = tempFolder();
  const subject = ["-subj", "/CN=registry", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost"];
  await execa({ cwd: folder })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem ${subject}`;
  const [key, cert] = ["key.pem", "cert.pem"].map((file) => readFileSync(join(folder, file)));
  const registry = await hostOf(createServer({ key, cert }, (_, response) => response.end(tarball)));
  const tunnels = [];
  const proxy = await hostOf(
    createHttpServer().on("connect", ({ url }, client) => {
      tunnels.push(url);
      const upstream = connect(Number(registry.split(":")[1]), "127.0.0.1");
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      for (const socket of [client, upstream]) socket.on("error", () => {});
      client.pipe(upstream).pipe(client);
    }),
  );
  const npmrc = [`registry=https://${registry}/`, "fetch-retries=0"];
  const trusting = [...npmrc, `cafile=${join(folder, "cert.pem")}`];

  expect(await installWith(npmrc)).toMatchObject([
    { code: "INSTALL_UNAVAILABLE", what: expect.stringContaining("SELF_SIGNED") },
  ]);
  expect(await installWith([...trusting, `https-proxy=http://${proxy}`])).toEqual([]);
  expect(await installWith(trusting, { HTTPS_PROXY: `http://${proxy}` })).toEqual([]);
  expect(await installWith([...trusting, `proxy=http://${proxy}`, "noproxy=127.0.0.1"])).toEqual([]);
  expect(tunnels).toEqual([registry, registry]);
});
