import { error, type Finding } from "../../src/findings/finding.ts";
import { quoted } from "../../src/findings/text.ts";
import { schemaUrl } from "../../src/formats/settings.ts";
import type { Manifest } from "../../src/formats/types.ts";

export const EXAMPLE_MANIFEST: Manifest = {
  $schema: schemaUrl("manifest"),
  name: "my-server",
  display_name: "My Server",
  version: "1.0.0",
  description: "Find, read and write notes",
  author: { name: "Example Org" },
  maintainer: { github: "your-login" },
  repository: "https://github.com/example/my-server",
  license: "MIT",
  status: "community",
  transport: { supported: ["stdio"], default: "stdio" },
  install: { npm: "@example/my-server" },
  stdio: { command: "npx", args: ["-y", "@example/my-server"] },
  tools: [{ name: "search_notes", description: "Find notes by their text" }],
};

/** The example's made-up values, each with what belongs in its place. */
const PLACEHOLDERS: [at: string[], read: (manifest: Manifest) => unknown, wanted: string][] = [
  [["name"], ({ name }) => name, "your entry's name"],
  [["maintainer", "github"], ({ maintainer }) => maintainer.github, "your GitHub login"],
  [["repository"], ({ repository }) => repository, "the address of the server's source"],
  [["install", "npm"], ({ install }) => install?.npm, "your package's name, here and in the launch"],
];

/** The gate would refuse these when it looks the package up, which a page cannot do. */
export const leftoverPlaceholders = (manifest: Manifest): Finding[] =>
  PLACEHOLDERS.filter(([, read]) => read(manifest) === read(EXAMPLE_MANIFEST)).map(([at, read, wanted]) =>
    error("SCHEMA_INVALID_VALUE", {
      at,
      what: `${quoted(read(manifest))} is still the example's value`,
      why: "The example describes no real server.",
      fix: `Write ${wanted}.`,
    }),
  );
