import { readdirSync } from "node:fs";
import { packageRoot } from "../../src/formats/package-root.node.ts";

const MADE = ["node_modules", "lib", "dist", ".git", ".cache", ".astro"];

/** The project's own top-level files and folders, whether or not it is a git checkout. */
export const projectItems = () =>
  readdirSync(packageRoot, { withFileTypes: true }).filter(
    ({ name }) => !MADE.includes(name) && !name.startsWith(".dist"),
  );

export const projectFiles = () =>
  projectItems().flatMap((item) =>
    item.isDirectory() ? readdirSync(item.name, { recursive: true }).map((path) => `${item.name}/${path}`) : item.name,
  );
