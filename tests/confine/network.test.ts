import { beforeAll, describe, expect, it } from "vitest";
import { credential, tempShelf } from "../local/shelf.ts";
import { tempFolder } from "../support/folders.ts";
import { hubInWorld, jsonInWorld, publishReacher } from "./support.ts";

const shelf = tempShelf();
publishReacher(shelf, "reacher", {
  credentials: ["DATABASE_URL", "CACHE_URL"].map((name) => credential(name)),
  permissions: {
    hosts: ["*.example.test", "db.example.test:5432", "api.outside.test:6379", "{DATABASE_URL}", "{CACHE_URL}"],
    blocked: ["ads.example.test"],
  },
});
publishReacher(shelf, "roamer", { permissions: { hosts: "any", blocked: ["ads.example.test"] } });

const user = shelf.user();
let call: Awaited<ReturnType<typeof hubInWorld>>;
beforeAll(async () => {
  const values = ["--set", "DATABASE_URL=postgres://me:pw@localhost/db", "--set", "CACHE_URL=redis://10.1.2.3"];
  expect((await user.json(["install", "reacher", ...values])).servers).toMatchObject([{ confined: true }]);
  call = await hubInWorld(user);
});

describe("a confined server", () => {
  it("reaches its declared hosts, over any TCP protocol", async () => {
    expect(await call("get", { url: "http://api.example.test/" })).toBe("hello from api.example.test");
    expect(await call("talk", { host: "db.example.test", port: 5432 })).toBe("pong");
  });

  it("reaches the hosts of the user's values, on this machine and at a private address", async () => {
    for (const address of [
      { host: "localhost", port: 5432 },
      { host: "127.0.0.1", port: 5432 },
      { host: "10.1.2.3", port: 6379 },
    ])
      expect(await call("talk", address)).toBe("pong");
  });

  it.each([
    ["another host", "get", { url: "http://other.test/" }, "other.test"],
    ["another port of its host", "get", { url: "http://api.example.test:8081/" }, "api.example.test:8081"],
    ["a port that only another host has", "talk", { host: "api.example.test", port: 5432 }, "api.example.test:5432"],
    ["a port that nothing has", "talk", { host: "db.example.test", port: 8081 }, "db.example.test:8081"],
    ["another port of this machine", "talk", { host: "127.0.0.1", port: 6379 }, "localhost:6379"],
    ["an address", "talk", { host: "11.22.33.44", port: 5432 }, "11.22.33.44:5432"],
    ["a declared name with a private address", "get", { url: "http://inner.example.test/" }, "inner.example.test"],
  ])("is refused %s, and the call says how to permit it", async (_title, tool, given, host) => {
    const text = await call(tool, given);
    expect(text).not.toMatch(/hello|pong/);
    expect(text).toContain(`hive-mcp config reacher --allow-host ${host}`);
  });

  it("is refused a blocked host quietly, and the machine's abstract sockets", async () => {
    expect(await call("get", { url: "http://ads.example.test/" })).toBe("fetch failed");
    expect(await call("talk", { path: "\0bus" })).toMatch(/ECONNREFUSED/);
  });

  it("is told why a permitted host gave no connection", async () => {
    expect(await call("get", { url: "https://api.example.test/" })).toContain("api.example.test:443 (ECONNREFUSED)");
  });

  it("has doctor name what was refused, until the user permits it in the running hub", async () => {
    const fixes = async () =>
      (await jsonInWorld(user, ["doctor", "reacher"])).findings.map(({ fix }) => fix).join("\n");
    expect(await fixes()).toMatch(/--allow-host other\.test$/m);
    await user.run(["config", "reacher", "--allow-host", "other.test", "--allow-host", "inner.example.test"]);
    await expect
      .poll(() => call("get", { url: "http://other.test/" }), { timeout: 20_000 })
      .toBe("hello from other.test");
    expect(await call("get", { url: "http://inner.example.test/" })).toBe("hello from inner.example.test");
    expect(await fixes()).not.toMatch(/other\.test|inner|ads/);
  });

  it("goes through the user's proxy, whose password it never sees, unless NO_PROXY names the host", async () => {
    const env = { HTTPS_PROXY: "http://me:p%40ss@127.0.0.1:3128", NO_PROXY: "intranet, .example.test" };
    const proxied = await hubInWorld(user, { env });
    expect(await proxied("talk", { host: "api.outside.test", port: 6379 })).toBe("pong");
    expect(await proxied("talk", { host: "db.example.test", port: 5432 })).toBe("pong");
    expect(await proxied("variable", { name: "HTTPS_PROXY" })).toBe("unset");
  });
});

it('gives a server with "hosts": "any" the machine\'s network, but for its blocked hosts', async () => {
  const roaming = shelf.user();
  await roaming.run(["install", "roamer"]);
  const roam = await hubInWorld(roaming);
  expect(await roam("get", { url: "http://localhost:8081/" })).toBe("hello from localhost:8081");
  expect(await roam("get", { url: "http://other.test/" })).toBe("hello from other.test");
  expect(await roam("get", { url: "http://ads.example.test/" })).toBe("fetch failed");
});

it("lets a skill with the network reach public hosts, and neither this machine nor a private address", async () => {
  const hosts = ["api.example.test", "localhost", "inner.example.test"];
  const folder = tempFolder({
    "fetcher/SKILL.md": `---\nname: fetcher\ndescription: Fetches pages.\nexecution:\n  type: node-script\n  entrypoint: run.mjs\n  network: true\n---\nFetch.\n`,
    "fetcher/run.mjs": `export default async () => ({ reached: await Promise.all(${JSON.stringify(hosts)}.map((host) => fetch("http://" + host).then(() => true, () => false))) });`,
  });
  const result = await jsonInWorld(user, ["skill", "run", `${folder}/fetcher`]);
  expect(result).toMatchObject({ output: { reached: [true, false, false] } });
});
