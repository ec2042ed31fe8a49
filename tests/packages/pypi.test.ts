import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { lookUpPackage } from "../../src/ecosystems/lookup.node.ts";
import { listen } from "../support/loopback.ts";
import { startPythonIndex } from "../support/python-index.ts";

const lookUp = (env, name, version?) => lookUpPackage({ ecosystem: "pip", name, version }, { env, retries: 0 });
const full = await startPythonIndex();
const plain = await startPythonIndex({ plain: true });
afterAll(() => Promise.all([full.close(), plain.close()]));

describe.each([
  ["an index with PyPI's APIs", full],
  ["a plain index", plain],
])("on %s", (_, index) => {
  const info = { summary: "Keep notes", license: "MIT", project_urls: { Source: "https://github.com/acme/notes" } };
  index.publish("acme-notes", "1.9.0", { sdist: true });
  const digest = index.publish("acme-notes", "1.10.0", { info, time: "2024-05-01T12:00:00.5Z" });
  index.publish("acme-notes", "1.11.0", { yanked: 'Broke "save"' });
  index.publish("acme-notes", "2.0.0rc1");

  it("the latest is the highest that is neither yanked nor a pre-release, under any spelling of the name", async () => {
    expect((await lookUp(index.env, "Acme_Notes")).package).toMatchObject({
      version: "1.10.0",
      digest,
      sourceOnly: false,
    });
  });

  it("a yanked release is found, with the reason", async () => {
    expect((await lookUp(index.env, "acme-notes", "1.11")).package).toMatchObject({
      version: "1.11.0",
      yanked: 'Broke "save"',
    });
  });

  it("a release without a wheel says so", async () => {
    expect((await lookUp(index.env, "acme-notes", "1.9.0")).package.sourceOnly).toBe(true);
  });

  it("a missing project differs from a missing version", async () => {
    expect(await lookUp(index.env, "other")).toMatchObject({ status: "missing", absent: "package" });
    expect(await lookUp(index.env, "acme-notes", "3")).toMatchObject({ absent: "version", latest: "1.10.0" });
  });
});

it("gives the date and the metadata where the index has them", async () => {
  expect((await lookUp(full.env, "acme-notes")).package).toMatchObject({
    publishedAt: "2024-05-01T12:00:01Z",
    description: "Keep notes",
    license: "MIT",
    repository: "https://github.com/acme/notes",
  });
});

it("asks the indexes in uv's order, and stops at the first that has the project", async () => {
  plain.publish("shared", "1.0");
  full.publish("shared", "9.0");
  full.publish("public-only", "2.0");
  const env = { ...full.env, UV_INDEX: `corp=${plain.url}/simple/` };
  expect((await lookUp(env, "shared")).package.version).toBe("1.0");
  expect((await lookUp(env, "public-only")).package.version).toBe("2.0");
});

it("takes a proxy's page for an outage, and does not repeat the index's password", async () => {
  const proxy = await listen((_, response) => response.end('<a href="/login">Sign in</a>'));
  onTestFinished(proxy.close);
  expect(await lookUp({ UV_INDEX_URL: `http://ann:hunter2@${proxy.host}/simple` }, "acme-notes")).toEqual({
    status: "unavailable",
    reason: `${proxy.host} answered in an unknown format`,
  });
});
