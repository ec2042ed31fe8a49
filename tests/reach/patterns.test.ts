import { Ajv } from "ajv";
import addFormats from "ajv-formats";
import { describe, expect, test } from "vitest";
import { summariseChanges } from "../../src/contract/diff-text.ts";
import { toJsonText } from "../../src/formats/json-value.ts";
import { judgeHost, resolvePermissions } from "../../src/launch/permissions.ts";
import { checkManifestText } from "../../src/manifest/check.ts";
import { diffReleases } from "../../src/manifest/release/diff.ts";
import { judgeLookups } from "../../src/probe/trial/lookups.ts";
import { madeUpArguments } from "../../src/probe/trial/made-up-arguments.ts";
import { remoteFields } from "../probe/support.ts";
import { manifestOf } from "../support/registry.ts";
import { ROOT } from "./support.ts";

const value = (env_var, fields = {}) => ({ id: env_var, env_var, description: "A value", secret: false, ...fields });

describe("a host pattern", () => {
  test.each([
    [
      "api.example.com",
      "",
      ["API.example.com.:443", "api.example.com:80"],
      ["api.example.com:22", "x.api.example.com:443"],
    ],
    ["*.example.net", "", ["a.b.example.net:443"], ["example.net:443", "badexample.net:443"]],
    ["db.example.com:5432", "", ["db.example.com:5432"], ["db.example.com:443"]],
    ["{V}.example.org", "acme", ["acme.example.org:443"], ["other.example.org:443"]],
    ["{V}.example.org", "*", [], ["other.example.org:443"]],
    ["{V}.example.org", "evil.test/", [], ["evil.test:443"]],
    ["{V}", "postgres://ann:p@ss@db.test/shop", ["db.test:5432"], ["db.test:443", "ss:5432"]],
    ["{V}", "https://wiki.test:8443/a?b=c@d.test", ["wiki.test:8443"], ["wiki.test:443", "d.test:443"]],
    ["{V}", "mongodb://a.test:1,b.test/shop", ["a.test:1", "b.test:27017"], ["a.test:27017"]],
    ["{V}", "mongodb+srv://main.x1.mongo.test", ["shard-0.x1.mongo.test:27017"], ["main.x2.mongo.test:27017"]],
    ["{V}:6379", "cache.test", ["cache.test:6379"], ["cache.test:443"]],
    ["{V}", "", [], ["example.com:443"]],
  ])("%s with %j", (pattern, given, permitted, refused) => {
    const entry = { credentials: [value("V")], permissions: { hosts: [pattern] } };
    const isPermitted = (address) =>
      judgeHost(resolvePermissions(entry, { V: given }), address.split(":")[0], Number(address.split(":")[1])) ===
      "permitted";
    expect([...permitted, ...refused].filter(isPermitted)).toEqual(permitted);
  });

  test("may be private only if the user chose the host, and is refused when it is blocked", () => {
    const credentials = [value("URL", { default: "https://api.example.com" }), ROOT];
    const entry = { credentials, permissions: { hosts: ["{URL}", "*.example.com"], blocked: ["stats.example.com"] } };
    const choices = (values) => resolvePermissions(entry, values).hosts.map(({ isUsersChoice }) => isUsersChoice);
    expect([choices({}), choices({ URL: "http://wiki.lan" })]).toEqual([
      [false, false],
      [true, false],
    ]);
    expect(judgeHost(resolvePermissions(entry, {}), "stats.example.com", 443)).toBe("blocked");
    expect(resolvePermissions(entry, { ROOT: "/srv/notes" }).files).toEqual(["/srv/notes"]);
  });
});

describe("a manifest's permissions and examples", () => {
  const credentials = [value("SITE"), value("PORT"), ROOT];
  const check = (fields) =>
    checkManifestText(toJsonText(manifestOf("notes", { credentials, ...fields })), "manifest.json", {
      now: new Date(),
    }).findings.map(({ severity, code }) => `${severity} ${code}`);

  test("are accepted in each documented form", () => {
    const hosts = ["api.example.com", "*.example.co.uk", "{SITE}.github.io", "{SITE}", "{SITE}:{PORT}", "*.{SITE}"];
    const files = ["project", "~/.kube", "~/.config/gcloud/", "/etc/kubernetes", "{SITE}"];
    const examples = [{ tool: "echo", arguments: { text: "{ROOT}/a {viewer}" }, expect: "a" }];
    expect(check({ permissions: { hosts, files, blocked: ["metadata.google.internal"] }, examples })).toEqual([]);
    expect([{}, { hosts: "any", files: "any" }].flatMap((permissions) => check({ permissions }))).toEqual([]);
  });

  const each = (list, patterns, finding) =>
    patterns.map((pattern) => [{ permissions: { [list]: [pattern] } }, finding]);
  const [TOO_WIDE, INVALID] = ["error MANIFEST_PERMISSION_TOO_WIDE", "error MANIFEST_PERMISSION_INVALID"];
  test.each([
    ...each("hosts", ["*", "any", "*.com", "*.co.uk", "*.COM:443"], TOO_WIDE),
    ...each("hosts", ["*.github.io", "*.workers.dev"], "warning MANIFEST_PERMISSION_TOO_WIDE"),
    ...each("hosts", ["https://example.com/v1", "a.*.example.com", "example.com:0", "exa mple.com"], INVALID),
    ...each("hosts", ["localhost:8080", "10.0.0.1", "[::1]:80", "metadata.google.internal"], INVALID),
    ...each("hosts", ["{STIE}.example.com"], "error LAUNCH_UNKNOWN_PLACEHOLDER"),
    ...each("files", ["/", "~", "~/", "~/.", "//home/", "/home/ann", "..", "~/.kube/../.ssh", "any"], TOO_WIDE),
    ...each("files", ["~/.config", "~/.hive/servers", "/run/user/1000/bus", "/var/run/docker.sock"], TOO_WIDE),
    ...["~", "/", "~/.config"].map((preset) => [
      { permissions: {}, credentials: [{ ...ROOT, default: preset }] },
      TOO_WIDE,
    ]),
    ...each("files", ["notes", "$HOME/a", "~/a/*.md", "~ann/a"], INVALID),
    [{ permissions: { hosts: "all" } }, "error SCHEMA_INVALID_VALUE"],
    [{ permissions: { hosts: [1] } }, "error SCHEMA_INVALID_VALUE"],
    [{ permissions: { hosts: ["example.com"], blocked: ["example.com"] } }, INVALID],
    [{ permissions: {}, ...remoteFields("https://example.com/mcp") }, INVALID],
    [{ examples: [{ tool: "ecko" }] }, "error MANIFEST_EXAMPLE"],
    [{ examples: [{ tool: "echo" }], ...remoteFields("https://example.com/mcp") }, "error MANIFEST_EXAMPLE"],
    [{ examples: [{ tool: "echo", arguments: { a: ["{SITE}"] } }] }, "error LAUNCH_UNKNOWN_PLACEHOLDER"],
  ])("%j gives %s", (fields, finding) => expect(check(fields)).toEqual([finding]));
});

describe("a release's permissions", () => {
  const diff = (before, after, fields = {}) =>
    diffReleases(
      { manifest: manifestOf("notes", { permissions: before, credentials: [value("DIR")] }) },
      { manifest: manifestOf("notes", { permissions: after, credentials: [value("DIR", fields)] }) },
    ).changes;

  test.each([
    [{}, undefined, "no longer declares what it can reach, and is not confined"],
    [{}, { hosts: ["a.test"] }, "can now reach `a.test`"],
    [{ hosts: ["a.test"] }, { hosts: "any" }, "can now reach any host"],
    [{ hosts: ["a.test"] }, { hosts: ["a.test", "a.test:22"] }, "can now reach `a.test:22`"],
    [{ hosts: ["api.a.test"] }, { hosts: ["*.a.test"] }, "can now reach `*.a.test`"],
    [{ hosts: "any", blocked: ["stats.test"] }, { hosts: "any" }, "`stats.test` is no longer blocked"],
    [{ hosts: ["*.a.test"], blocked: ["*.x.a.test"] }, { hosts: ["*.a.test"] }, "`*.x.a.test` is no longer blocked"],
    [{ files: ["~/.a"] }, { files: ["~/.a", "~/.aws"] }, "can now reach `~/.aws`"],
    [{}, {}, "can now reach `{DIR}`", { kind: "path" }],
    [{ files: ["{DIR}"] }, { files: ["{DIR}"] }, "can now reach `~`, the default of `{DIR}`", { default: "~" }],
  ])("widen from %j to %j", (before, after, text, fields = undefined) => {
    const changes = diff(before, after, fields);
    expect(changes).toMatchObject([{ text, needs_maintainer: true, needs_consent: true }]);
    expect(summariseChanges(changes)).toBe("wider permissions");
  });

  test.each([
    [undefined, { hosts: "any" }],
    [{ hosts: "any" }, { hosts: ["a.test"] }],
    [{ hosts: ["*.a.test"] }, { hosts: ["*.b.a.test", "api.a.test:443"] }],
    [{ files: ["~/.a"] }, { files: ["~/.a/b"] }],
    [{ blocked: ["old.test"] }, { blocked: ["stats.test"] }],
  ])("only narrow from %j to %j", (before, after) => {
    expect(diff(before, after).map(({ needs_consent, needs_maintainer }) => needs_consent || needs_maintainer)).toEqual(
      [undefined],
    );
  });
});

describe("a name that was looked up", () => {
  const credentials = [value("SITE"), value("DB"), value("API", { default: "https://api.vendor.com" })];
  const values = { SITE: "fake-site", DB: "postgres://u:p@db.example.com/x", API: "https://api.vendor.com" };
  test.each([
    ["api.vendor.com", "api.vendor.com"],
    ["s3.us-east-1.amazonaws.com", "s3.us-east-1.amazonaws.com"],
    ["oauth2.googleapis.com", "oauth2.googleapis.com"],
    ["context7.com", "context7.com"],
    ["fake-site.vendor.com", "{SITE}.vendor.com"],
    ["fake-site-api.vendor.com", "{SITE}-api.vendor.com"],
    ["db.example.com", "{DB}"],
    ["o4507.ingest.vendor.com", "*.ingest.vendor.com"],
    ["a.k3j9x2mq.vendor.com", "*.vendor.com"],
    ["madeup.vendor.com", "*.vendor.com"],
    ["www.madeup.invalid", undefined],
  ])("%s is recorded as %s", (name, recorded) => {
    const lookups = { at_start: new Set(), in_calls: new Set([name]) };
    expect(judgeLookups(lookups, { credentials }, values).observed.in_calls[0]).toBe(recorded);
  });
});

describe("made-up arguments", () => {
  test("fit the schema", () => {
    const properties = {
      link: { type: "string", format: "uri" },
      code: { type: "string", minLength: 10, maxLength: 12 },
      page: { type: "integer", minimum: 5, multipleOf: 2 },
      share: { type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 },
      sort: { enum: ["up", "down"] },
      owner: { anyOf: [{ type: "null" }, { $ref: "#/definitions/user" }] },
      days: { type: "array", minItems: 2, items: { type: "string", format: "date" } },
      all: { type: "boolean" },
    };
    const user = { type: "object", required: ["mail"], properties: { mail: { type: "string", format: "email" } } };
    const schema = { type: "object", properties, required: Object.keys(properties), definitions: { user } };
    const validate = addFormats(new Ajv()).compile(schema);
    expect([validate(madeUpArguments(schema)), validate.errors]).toEqual([true, null]);
  });

  test("are given up for a schema that requires itself", () => {
    expect(madeUpArguments({ type: "object", required: ["a"], properties: { a: { $ref: "#" } } })).toBeUndefined();
  });
});
