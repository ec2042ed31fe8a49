import { cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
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

/** The built package in another folder, with this one's dependencies. */
export function packageCopy(folder) {
  const { files, bin } = JSON.parse(readFileSync("package.json", "utf8"));
  for (const name of [...files.filter(existsSync), "package.json", "registry/settings.json"])
    cpSync(name, join(folder, name), { recursive: true, filter: (path) => !path.endsWith(".cache") });
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  return { folder, bin: join(folder, bin["hive-mcp"]) };
}
