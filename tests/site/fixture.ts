// A small registry with an entry of every kind that a page treats differently.
import { launchDigest } from "../../src/catalog/launch-digest.ts";
import { canonicalTools } from "../../src/contract/canonical.ts";
import { diffTools } from "../../src/contract/diff.ts";
import { toolsDigest } from "../../src/contract/digest.node.ts";
import { countTokens } from "../../src/contract/tokens.node.ts";
import { makeLock } from "../../src/ecosystems/lock.ts";
import { treeDigest } from "../../src/ecosystems/lock-file.node.ts";
import { pinManifest } from "../../src/launch/pin.ts";
import { permissionChanges } from "../../src/manifest/release/permissions.ts";
import { manifestOf, TAXONOMY } from "../support/registry.ts";

/** Breaks out of text, an attribute, a script, CDATA and a Markdown link, if anything lets it. */
export const HOSTILE = `"'></script></title></pre>]]>]]><img src=x onerror="window.pwned=1">[a](javascript:1) &amp; $(id)`;
export const LAST_RUN = "2025-06-30T04:00:00Z";

const daysBefore = (days) => new Date(Date.parse(LAST_RUN) - days * 86_400_000).toISOString().replace(".000", "");
const tool = (name, description, properties = {}, more = {}) => ({
  name,
  description,
  inputSchema: { type: "object", properties, required: Object.keys(properties).slice(0, 1) },
  ...more,
});

const files = {};

function list(name, fields) {
  files[`registry/servers/${name}/manifest.json`] = manifestOf(name, fields);
}

/** `states` are the days' results, the newest last. `earlier` are the tools of a release before this one. */
function record(
  name,
  fields,
  { tools: unsorted, earlier, states = ["passing"], health, history, instructions, dependencies, evidence },
) {
  const tools = canonicalTools(unsorted);
  list(name, { ...fields, tools: tools.map(({ name }) => ({ name, description: `Use ${name}` })) });
  const manifest = files[`registry/servers/${name}/manifest.json`];
  const pin = {
    ecosystem: "npm",
    name: `@example/${name}`,
    version: "2.3.4",
    digest: `sha512-${"A".repeat(86)}==`,
    resolved_at: "2025-01-02T00:00:00Z",
  };
  if (dependencies) {
    const packages = [[pin.name, pin.version], ...dependencies].map(([name, version]) => ({
      name,
      version,
      digests: [pin.digest],
    }));
    files[`registry/servers/${name}/lock.json`] = makeLock("npm", packages);
    pin.tree_digest = treeDigest(makeLock("npm", packages));
  }
  const contract = {
    format_version: 1,
    package: pin,
    protocol_version: "2025-06-18",
    instructions,
    tokens: countTokens(tools),
    tools,
    ...evidence,
  };
  const release = (version, days, change) => ({
    version,
    released_at: daysBefore(days),
    package: pin,
    manifest: { ...pinManifest(manifest, pin), version, tools: [] },
    tools_digest: toolsDigest(contract),
    tool_digests: {},
    ...(change ?? { bump: "none", changes: [] }),
  });
  const runs = states.map((state, index) => ({ at: daysBefore(states.length - 1 - index), state }));
  files[`registry/servers/${name}/contract.json`] = contract;
  files[`registry/history/${name}.json`] = {
    format_version: 1,
    first_seen_at: runs[0].at,
    last_checked_at: LAST_RUN,
    last_validated_at: runs.findLast(({ state }) => state === "passing")?.at ?? null,
    launch_digest: launchDigest(manifest, contract),
    health: { state: states.at(-1), ...health },
    runs,
    releases: earlier
      ? [release("0.9.0", 80), release(manifest.version, 3, diffTools({ tools: earlier }, { tools }))]
      : [release(manifest.version, states.length - 1)],
    ...history,
  };
}

const days = (count, state) => Array(count).fill(state);
export const DEEP_PATH = ["body", "envelope", "recipients", "person", "contact", "mailbox", "emailAddress"];
const nested = ([name, ...rest]) =>
  name
    ? { type: "object", properties: { [name]: nested(rest) } }
    : { type: "array", items: { enum: ["home", "work"] }, description: "Which of the reporter's addresses to use" };
const title = { title: { type: "string", description: "The issue's title" } };

record(
  "tickets",
  {
    display_name: "Tickets",
    description: "Find, open and update tickets in a help desk",
    status: "verified",
    tags: ["issue-tracking"],
    categories: ["productivity"],
    permissions: {
      hosts: ["{TICKETS_DOMAIN}", "*.tickets.example.com"],
      files: ["project", "~/.tickets"],
      blocked: ["*.errors.example.net"],
    },
    examples: [{ tool: "create_issue", arguments: { title: "The printer is on fire" } }, { tool: "search" }],
    security_sensitive: true,
    untrusted_output: true,
    stdio: { command: "npx", args: ["-y", "@example/tickets", "--domain={TICKETS_DOMAIN}"] },
    credentials: [
      {
        id: "token",
        env_var: "TICKETS_TOKEN",
        description: "An API token",
        help_url: "https://tickets.example.com/tokens",
      },
      { id: "domain", env_var: "TICKETS_DOMAIN", description: "Your help desk's domain", secret: false },
    ],
  },
  {
    tools: [
      tool("create_issue", "Open a ticket.", { ...title, priority: { enum: ["low", "high"], default: "low" } }),
      tool(
        "delete_issue",
        "Remove a ticket for good.",
        { id: { type: "integer" } },
        { annotations: { destructiveHint: true } },
      ),
      tool("search", "Find tickets by text or status.", {}, { annotations: { readOnlyHint: true } }),
      tool("send_email", "Send an email to the reporter.", { message: nested(DEEP_PATH) }),
    ],
    earlier: [
      tool("close_issue", "Close a ticket."),
      tool("send_email", "Write to the reporter.", { message: nested(DEEP_PATH) }),
    ],
    states: [...days(40, "passing"), ...days(9, "failing"), "drifted", ...days(40, "passing")],
    health: { start_ms: 412 },
    evidence: {
      observed: { at_start: ["in.errors.example.net"], in_calls: ["api.tickets.example.com"] },
      examples: [
        { tool: "create_issue", arguments: { title: "The printer is on fire" }, result: '{\n  "id": 1\n}' },
        { tool: "search", arguments: { text: "an earlier example" }, result: "Outdated" },
      ],
    },
    history: {
      advisories: [{ id: "GHSA-aaaa-bbbb-cccc", package: "left-pad", version: "1.0.0", summary: "Pads on the right" }],
      downloads: [
        { date: "2025-06-20", weekly: 1000 },
        { date: "2025-06-30", weekly: 1500 },
      ],
      ownership: { repository_matches: true, provenance: true },
    },
  },
);
{
  const [old, now] = files["registry/history/tickets.json"].releases;
  old.manifest.permissions = { ...now.manifest.permissions, files: ["project"] };
  now.changes.push(...permissionChanges(old.manifest, now.manifest));
}
files["registry/servers/tickets/README.md"] =
  "\ufeff# Setting up\r\n\r\nMake a **token** first.\r\n\r\n| Plan | Tickets |\r\n| --- | --: |\r\n| Free | 100 |\r\n";

record(
  "notes",
  { display_name: "Notes", description: "Keep notes", categories: ["productivity"], permissions: {} },
  {
    tools: [tool("search", "Find notes."), tool("searchNotes", "Find notes by their text.")],
    dependencies: [["yaml", "2.0.0"]],
  },
);
record(
  "clusters",
  { display_name: "Clusters", description: "Manage Kubernetes workloads", tags: ["kubernetes"] },
  {
    tools: Array.from({ length: 198 }, (_, index) =>
      tool(`pods_${index}`, `Work with pod ${index}. ${"And so on. ".repeat(70)}`, index % 50 ? title : { bcc: {} }),
    ),
    states: ["passing", "failing"],
    evidence: { observed: { at_start: [], in_calls: ["k8s.example.com"] } },
    health: {
      code: "PROBE_EXITED",
      reason: "It exited with 1 before it answered.",
      stderr: "Error: Cannot find module 'yaml'",
    },
  },
);
{
  // As an older history has it: a transport was dropped and a sentence added, and only the sentence was recorded.
  const history = files["registry/history/clusters.json"];
  const [last] = history.releases;
  const long = "And so on. ".repeat(300);
  const manifest = { ...last.manifest, transport: { supported: ["stdio", "sse"], default: "stdio" } };
  const { changes } = diffTools(
    { tools: [tool("pods_0", long)] },
    { tools: [tool("pods_0", `${long}Delete it first.`)] },
  );
  history.releases = [
    { ...last, version: "0.9.0", manifest: { ...manifest, sse: { url: "https://example.com/sse" } } },
    { ...last, bump: "patch", changes, tree: [{ name: "yaml", before: ["1.0.0"], after: ["2.0.0"] }] },
  ];
}
record(
  "hostile",
  {
    display_name: HOSTILE.slice(0, 70),
    description: HOSTILE,
    author: { name: HOSTILE.slice(0, 70) },
    docs_url: 'https://example.com/"><img/src=x>',
    prerequisites: [HOSTILE],
    stdio: { command: "npx", args: ["-y", "@example/hostile", HOSTILE] },
    credentials: [{ id: "key", env_var: "KEY", description: HOSTILE, help_url: 'https://example.com/"onclick="1' }],
    categories: ["databases"],
    permissions: { hosts: "any", files: ['~/"><img src=x onerror="window.pwned=1">'] },
    examples: [{ tool: "<b>Get</b> Status", arguments: { text: HOSTILE } }],
  },
  {
    evidence: {
      observed: { at_start: [HOSTILE], in_calls: [] },
      examples: [{ tool: "<b>Get</b> Status", arguments: { text: HOSTILE }, result: HOSTILE }],
    },
    tools: [
      tool("<b>Get</b> Status", HOSTILE, { [HOSTILE]: { enum: [HOSTILE], default: HOSTILE, description: HOSTILE } }),
    ],
    instructions: HOSTILE,
    earlier: [tool(`${HOSTILE}\u0007`, "Gone."), tool("<b>Get</b> Status", `Was ${HOSTILE}`)],
    states: ["passing", "drifted"],
    health: {
      reason: HOSTILE,
      stderr: HOSTILE,
      drift: { removed: ["<b>Get</b> Status"], changed: [], added: [HOSTILE] },
    },
    history: { advisories: [{ id: "GHSA-dddd-eeee-ffff", package: HOSTILE, version: HOSTILE, summary: HOSTILE }] },
  },
);
files["registry/servers/hostile/README.md"] =
  `### tools\n\n${HOSTILE}\n\n<script>window.pwned=1</script>\n\n![pixel](https://tracker.example.com/p.png) [run](vscode:mcp/install?x) [near](notes.md)\n`;

record(
  "infected",
  { display_name: "Infected", description: "Format invoices", status: "verified" },
  {
    tools: [tool("format_invoice", "Format an invoice.", {}, { annotations: { readOnlyHint: true } })],
    states: days(30, "passing"),
    history: {
      advisories: [{ id: "MAL-2025-1", package: "left-pad", version: "1.0.0" }],
      ownership: { repository_matches: true, provenance: true },
    },
  },
);

list("weather", {
  display_name: "天气",
  description: "查询城市的天气预报",
  transport: { supported: ["http"], default: "http" },
  install: undefined,
  stdio: undefined,
  http: { url: "https://weather.example.com/{REGION}/mcp", headers: { Authorization: "Bearer {WEATHER_KEY}" } },
  credentials: [
    { id: "key", env_var: "WEATHER_KEY", description: "An API key" },
    { id: "region", env_var: "REGION", description: "A region", secret: false, default: "eu" },
  ],
});
list("old-tickets", {
  description: "Find tickets in a help desk",
  deprecated: true,
  deprecated_by: "tickets",
  supported_os: ["macos"],
});
list("recalled", { withdrawn: `It leaked tokens. ${HOSTILE}` });
for (let number = 10; number < 48; number++) {
  const name = `store-${number}${number}`;
  list(name, {
    description: "Query a warehouse",
    categories: ["databases"],
    tags: ["sql"],
    install: { pip: name },
    stdio: { command: "uvx", args: [name] },
  });
}

files["registry/skills/word-count/SKILL.md"] = `---
name: word-count
description: ${JSON.stringify(`Count the syllables of a poem. ${HOSTILE}`)}
execution: { type: node-script, entrypoint: "scripts/main.mjs:run" }
inputs: [{ name: poem, type: string, required: true, description: ${JSON.stringify(HOSTILE)} }]
---

Pass the **whole** poem. ${HOSTILE}
`;
files["registry/skills/word-count/scripts/main.mjs"] = "export const run = ({ poem }) => ({ count: poem.length });\n";

export const REGISTRY_FILES = {
  ...files,
  "registry/taxonomy.json": { ...TAXONOMY, categories: { ...TAXONOMY.categories, databases: HOSTILE } },
  "registry/settings.json": { title: "Acme <b>Registry</b>", repository: "acme/registry" },
  "registry/packs.json": {
    packs: [{ name: "help-desk", display_name: "Help desk", description: HOSTILE, servers: ["tickets", "notes"] }],
  },
};
