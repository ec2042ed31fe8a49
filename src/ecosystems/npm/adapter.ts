import type { PinnedPackage } from "../../formats/types.ts";
import type { Adapter } from "../adapter.ts";
import { ARCHIVE, DATE } from "../syntax.ts";

/**
 * npx keys its cache on the package spec alone, and ignores `--before` once it has the package.
 * Repeating the date as build metadata gives each date a cache of its own.
 */
export function pinnedNpxArgs(
  pin: Pick<PinnedPackage, "name" | "version" | "resolved_at">,
  runsScripts = false,
): string[] {
  return [
    "-y",
    ...(runsScripts ? [] : ["--ignore-scripts"]),
    `--before=${pin.resolved_at}`,
    `${pin.name}@${pin.version.replace(/\+.*/, "")}+${pin.resolved_at.replace(/\D/g, "")}`,
  ];
}

const RETRY_WAIT = "--fetch-retry-mintimeout";

/**
 * With `--prefer-offline`, npx trusts a list of versions from before the release: it fails, or takes older dependencies.
 * Without it, npx uses its cache only after the last retry, which by default comes 70 seconds later.
 */
function standaloneFlags(flags: string[]): string[] {
  const kept = flags.filter((flag) => flag !== "--prefer-offline");
  return kept.some((flag) => flag.startsWith(RETRY_WAIT)) ? kept : [...kept, `${RETRY_WAIT}=100`];
}

export const npm: Adapter = {
  label: "npm",
  packageNoun: "an npm package",
  runtime: { id: "node", label: "Node.js" },
  osvName: "npm",
  serverJsonType: "npm",
  pinnedBy: "version",
  versionOrder: "semver",
  runsInContainer: false,
  spec: {
    pattern:
      /^(?<name>(?:@[a-z0-9][\w.-]*\/[\w]|[A-Za-z0-9])[\w.-]*)(?:@(?<version>\d+\.\d+\.\d+(?:-[\w.-]+)?|(?![vx]\d*(?:\.|$|\+))[a-z][\w-]*)(?:\+[\w.-]+)?)?$/,
    localFile: ARCHIVE,
    hint: "name or name@1.2.3",
    format: ({ name, version }) => (version ? `${name}@${version}` : name),
    normalizeName: (name) => name,
  },
  runner: {
    command: "npx",
    defaultFlags: ["-y"],
    switches: ["-y", "--yes", "-q", "--quiet", "--ignore-scripts", "--prefer-offline"],
    options: { "--before": DATE, [RETRY_WAIT]: /^\d{1,4}$/ },
    aliases: { "-p": "--package", "--yes": "-y" },
    dateFlag: "--before",
    ignoresDateWithoutTimes: true,
    settings: /^npm_config_(registry|cache|userconfig|cafile)$/i,
    windowsScript: "node_modules/npm/bin/npx-cli.js",
    comesWith: { name: "Node.js", url: "https://nodejs.org", programs: ["node", "npm"] },
  },
  pinnedArgs: (_, pin, { runsScripts }) => pinnedNpxArgs(pin, runsScripts),
  standaloneFlags,
};
