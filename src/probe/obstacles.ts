import { osOf } from "../clients/paths.ts";
import { startsContainer } from "../ecosystems/package-command.ts";
import { error, type Finding } from "../findings/finding.ts";
import { listed } from "../findings/text.ts";
import { getOwnProperty } from "../formats/json-value.ts";
import type { Manifest } from "../formats/types.ts";
import type { Block } from "../launch/blocks.ts";
import { placeholdersIn } from "../launch/placeholders.ts";
import { notRun } from "../mcp/not-run.ts";
import { isSandboxed, type ProbeOptions } from "./probe-options.ts";

const needsNetwork = (what: string): Finding =>
  error("PROBE_NEEDS_NETWORK", { what, why: "This run has no network.", fix: "Pass --allow-network." });

/** Why this run cannot probe the entry, if it cannot. */
export function obstacleTo(manifest: Manifest, options: ProbeOptions): Finding | undefined {
  const { withdrawn, supported_os: systems, credentials = [], transport } = manifest;
  const block: Block = manifest[transport.default] ?? {};
  if (withdrawn) return notRun(`The entry is withdrawn: ${withdrawn}`, "Do not use it.");

  if (!block.command) {
    const inHost = placeholdersIn(block.url?.split("/")[2] ?? "");
    const unknown = credentials.find(
      ({ env_var, default: preset }) =>
        inHost.includes(env_var) && (getOwnProperty(options.env, env_var) ?? preset) === undefined,
    )?.env_var;
    if (unknown) return notRun(`The server's host depends on ${unknown}`, `Run \`hive-mcp test --env ${unknown}=…\`.`);
    return options.own || options.allowNetwork ? undefined : needsNetwork("The server is remote");
  }

  if (systems && !systems.includes(osOf(process.platform)))
    return notRun(`The server runs only on ${listed(systems)}`, "Run `hive-mcp test` there.");
  if (!isSandboxed(options)) return undefined;
  const hasNetwork = manifest.probe?.network && options.allowNetwork;
  if (manifest.probe?.network && !hasNetwork) return needsNetwork("The server needs the network to list its tools");
  // Our requests to a container do not go through the sandbox's relay, so they may go only to the port that we choose.
  const isReachable = hasNetwork && !block.url && block.args?.some((arg) => arg.includes("127.0.0.1:{port}:"));
  if (startsContainer(block) && transport.default !== "stdio" && !isReachable)
    return notRun("A container with no network cannot be reached on a port", "Make stdio its default transport.");
  return undefined;
}
