import type { OperatingSystem } from "../formats/types.ts";
import { blank } from "../launch/placeholders.ts";
import { shellLine } from "../launch/shell.ts";
import type { ProcessLaunch } from "../process/launch.ts";
import type { ServerConfig } from "./server-config.ts";
import { fillSlots } from "./slots.ts";
import { powerShellLine } from "./windows.ts";

export const typedLine = (words: readonly string[], os: OperatingSystem): string =>
  os === "windows" ? powerShellLine(words) : shellLine(words);

interface ClaudeEntry {
  type: string;
  url?: string;
  headers?: Record<string, string>;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
}

/** `--env` and `--header` take every word that follows, so the name and the URL stand before them. */
export function claudeAddWords({ name, entry }: ServerConfig): string[] {
  const { type, url, headers = {}, command = "", args = [], env = {} } = entry as unknown as ClaudeEntry;
  const flags = (flag: string, pairs: Record<string, string>, separator: string) =>
    Object.entries(pairs).flatMap(([key, value]) => [flag, key + separator + value]);
  return url === undefined
    ? ["claude", "mcp", "add", name, ...flags("--env", env, "="), "--", command, ...args]
    : ["claude", "mcp", "add", "--transport", type, name, url, ...flags("--header", headers, ": ")];
}

/** A process as the user starts it by hand, with a blank for each value to give. */
export function startLine({ command, args, env }: ProcessLaunch, os: OperatingSystem): string {
  const filled = (text: string) => fillSlots(text, blank);
  const words = [command, ...args.map(filled)];
  const variables = Object.entries(env).map(([name, value]) => `${name}=${filled(value)}`);
  if (os !== "windows") return shellLine(variables.length > 0 ? ["env", ...variables, ...words] : words);
  const setting = Object.entries(env).map(([name, value]) => ["Set-Item", `env:${name}`, "-Value", filled(value)]);
  return [...setting.map(powerShellLine), `& ${powerShellLine(words)}`].join("; ");
}
