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
