import { tempFolder } from "./folders.ts";

/** A valid manifest of an npm server. Set a field to undefined to leave it out. */
export const manifestOf = (name, fields = {}) => ({
  name,
  display_name: name,
  version: "1.0.0",
  description: `Work with ${name}`,
  author: { name: "Example Org" },
  maintainer: { github: "example" },
  repository: `https://github.com/example/${name}`,
  license: "MIT",
  status: "community",
  transport: { supported: ["stdio"], default: "stdio" },
  install: { npm: `@example/${name}` },
  stdio: { command: "npx", args: ["-y", `@example/${name}`] },
  tools: [{ name: "echo", description: "Repeat a text" }],
  ...fields,
});

export const TAXONOMY = {
  categories: { productivity: "Tasks and notes", databases: "Stored data" },
  tags: { "issue-tracking": "Tickets", kubernetes: "Clusters", sql: "Relational databases" },
  synonyms: [["kubernetes", "k8s"]],
};

/** A registry folder with these manifests, and any other files by their paths from its root. */
export const tempRegistry = (manifests = [], files = {}) =>
  tempFolder({
    "registry/taxonomy.json": TAXONOMY,
    "registry/servers/.gitkeep": "",
    ...Object.fromEntries(manifests.map((manifest) => [`registry/servers/${manifest.name}/manifest.json`, manifest])),
    ...files,
  });

/** A contract for `manifestOf(name)`, for tests that start nothing. */
export const contractOf = (
  name,
  pin = {},
  tools = [{ name: "echo", description: "Repeat a text.", inputSchema: { type: "object" } }],
) => ({
  format_version: 1,
  package: {
    ecosystem: "npm",
    name: `@example/${name}`,
    version: "1.2.3",
    digest: "sha512-AAAA",
    resolved_at: "2026-01-02T03:04:05Z",
    ...pin,
  },
  protocol_version: "2025-11-25",
  tokens: { total: 20 * tools.length, tools: Object.fromEntries(tools.map((tool) => [tool.name, 20])) },
  tools,
});
