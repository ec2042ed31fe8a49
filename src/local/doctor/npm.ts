import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Finding, warning } from "../../findings/finding.ts";
import { callersVariables } from "../../process/environment.ts";

/** Asking npm takes longer than the rest of `doctor`, so it is asked only when the setting is in sight. */
function mentionsReleaseAge(): boolean {
  const [userconfig = join(homedir(), ".npmrc")] = Object.values(callersVariables(/^npm_config_userconfig$/i));
  const inFiles = [userconfig, ".npmrc"].filter((path) => existsSync(path)).map((path) => readFileSync(path, "utf8"));
  return [...inFiles, ...Object.keys(process.env)].some((text) => /min.release.age/i.test(text));
}

/** Some versions of npm, such as 11.13, refuse `--before` beside `min-release-age`. Every pinned `npx` command has it. */
export async function npmDateFindings(): Promise<Finding[]> {
  if (!mentionsReleaseAge()) return [];
  const { execa } = await import("execa");
  const npm = execa({ reject: false, stdin: "ignore", timeout: 30_000 });
  const [plain, withDate] = await Promise.all([npm`npm prefix`, npm`npm prefix --before=2020-01-01`]);
  if (plain.failed || !withDate.failed) return [];
  return [
    warning("NPM_REFUSES_DATE", {
      what: "Your npm refuses `--before`, because `min-release-age` is in its settings",
      why: "A pasted `npx` snippet, and Hive's own launch, exit at once. A server that `hive-mcp` starts is not affected.",
      fix: "Update npm with `npm install --global npm@11`, or run: npm config delete min-release-age",
    }),
  ];
}
