// Plain JavaScript, because it runs before anything is installed.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const root = new URL("..", import.meta.url);

/** @param {string} path */
const changedAt = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** @param {string} command */
const run = (command) => execSync(command, { cwd: root, stdio: ["ignore", 2, 2] });

// npm runs `prepare` before it has finished its own record of the install, and for a global one, with nothing installed.
const isInstalled = process.argv.includes("--prepare")
  ? changedAt("node_modules/tsx") > 0
  : changedAt("node_modules/.package-lock.json") >= changedAt("package-lock.json");

if (!isInstalled) {
  console.error("Installing the project's dependencies. The first time, this can take a minute…");
  run("npm ci --global=false --prefix=. --include=dev --ignore-scripts --no-audit --no-fund");
  console.error("Building the hive-mcp command…");
}
run("node --import tsx scripts/compile.ts");
