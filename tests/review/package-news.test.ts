import { expect, onTestFinished, test, vi } from "vitest";
import { sendPaced } from "../../src/network/pace.ts";
import { lookUpNews } from "../../src/review/jobs/package-news.ts";
import { listen } from "../support/loopback.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { contractOf, manifestOf } from "../support/registry.ts";

test("the oldest download counts are asked for first and at a pace, and a refusal stops no ownership look-up", async () => {
  const asked = [];
  const counter = await listen((request, response) => {
    asked.push({ name: request.url.split("/").at(-1), at: Date.now() });
    response.writeHead(asked.length > 2 ? 429 : 200).end('{"downloads": 7}');
  });
  const npm = await startNpmRegistry();
  onTestFinished(() => Promise.all([counter.close(), npm.close(), vi.unstubAllEnvs()]));
  for (const [name, value] of Object.entries({ ...npm.env, HIVE_MCP_NPM_DOWNLOADS_URL: counter.url }))
    vi.stubEnv(name, value);

  const lastCounted = {
    a: "2026-01-05",
    b: "2026-01-04",
    c: undefined,
    d: "2026-01-03",
    e: "2026-01-01",
    f: "2026-01-02",
  };
  const entries = Object.entries(lastCounted).map(([name, date]) => {
    npm.publish(`@example/${name}`, "1.2.3");
    const history = { releases: [], downloads: date && [{ date, weekly: 1 }] };
    return { manifest: manifestOf(name), pin: contractOf(name).package, dependencies: [], history };
  });
  const news = await lookUpNews(entries, []);

  expect(asked.map(({ name }) => name).join("")).toBe("cefdba");
  expect(asked[5].at - asked[0].at).toBeGreaterThan(2000);
  expect([...news].filter(([, { weekly }]) => weekly).map(([name]) => name)).toEqual(["c", "e"]);
  expect([...news.values()].filter(({ ownership }) => ownership)).toHaveLength(6);
});

test("a host that is down, or too slow for the time limit, holds up no other", async () => {
  const sent = { down: 0, strict: 0, fine: 0 };
  const requests = (host, perMinute) =>
    Array.from({ length: 30 }, () => ({ host, perMinute, send: async () => ++sent[host] > 0 && host !== "down" }));
  await sendPaced([...requests("down", 60_000), ...requests("strict", 6), ...requests("fine", 60_000)], 30_000);
  expect(sent).toEqual({ down: 20, strict: 5, fine: 30 });
});
