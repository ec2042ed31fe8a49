// What an entry can reach, in words. The site, `info` and the gate's report all say it from here.
import { startsContainer } from "../ecosystems/package-command.ts";
import { counted } from "../findings/text.ts";
import { matchesHost, parseHost } from "../formats/host-pattern.ts";
import type { Manifest, Observed } from "../formats/types.ts";
import type { Launchable } from "./blocks.ts";
import { pathPlaceholders } from "./permissions.ts";

type Reaching = Launchable & Pick<Manifest, "permissions"> & { observed?: Observed };

export interface Reach {
  /** Only a `declared` entry can be confined. */
  kind: "declared" | "undeclared" | "container" | "remote";
  /** "No network", "2 hosts", "Not confined" */
  label: string;
  /** A remote server's is its own host. */
  hosts: "any" | string[];
  /** With the folders that the user chooses. */
  files: "any" | string[];
  blocked: string[];
  observed?: Observed;
}

export const NOT_CONFINED = {
  undeclared: "It declares no permissions, so it can reach every host and file that you can.",
  container: "It runs in a container, which hive-mcp does not confine. It can reach any host.",
  remote:
    "It runs on someone else's machine, which gets all that you send it. Nobody else can see where that goes next.",
};

export const OBSERVATION_LIMITS =
  "Observation sees only the names that a server looks up, with no network and fake credentials, as it starts and in a few calls. It cannot see files, connections to an IP address, tools that were not called, or what follows a real sign-in or a first answer.";

export function reachOf(entry: Reaching): Reach {
  const { permissions, observed } = entry;
  const block = entry[entry.transport.default];
  if (block?.url && !block.command)
    return { kind: "remote", label: "Remote", hosts: [block.url.split(/[/?#]/)[2] ?? ""], files: [], blocked: [] };
  if (!permissions) {
    const kind = block && startsContainer(block) ? "container" : "undeclared";
    return { kind, label: "Not confined", hosts: "any", files: "any", blocked: [], observed };
  }
  const { hosts = [], files = [], blocked = [] } = permissions;
  return {
    kind: "declared",
    label: hosts === "any" ? "Any host" : hosts.length === 0 ? "No network" : counted(hosts.length, "host"),
    hosts,
    files: files === "any" ? files : [...new Set([...files, ...pathPlaceholders(entry)])],
    blocked,
    observed,
  };
}

/** Whether a recorded host is one that the entry blocks. */
export const isBlocked = ({ blocked }: Reach, host: string): boolean =>
  blocked.includes(host) || blocked.flatMap((one) => parseHost(one) ?? []).some((rule) => matchesHost(rule, host));

/** A few labelled lines of plain text, which may hold a contributor's words. */
export function reachLines({ kind, hosts, files, blocked, observed }: Reach): [label: string, text: string][] {
  const joined = (list: "any" | string[]) => (list === "any" ? list : list.join(", ") || "none");
  const when = (names: string[], time: string) => (names.length > 0 ? [`${joined(names)} ${time}`] : []);
  const seen = observed && [...when(observed.at_start, "at start"), ...when(observed.in_calls, "in calls")];
  const lines: [string, string | false | undefined][] = [
    ["Reach", kind !== "declared" && `not confined. ${NOT_CONFINED[kind]}`],
    ["Hosts", (kind === "declared" || kind === "remote") && joined(hosts)],
    ["Files", kind === "declared" && joined(files)],
    ["Blocked", blocked.length > 0 && joined(blocked)],
    ["Observed", seen && (seen.join("; ") || "no look-up")],
  ];
  return lines.filter((line): line is [string, string] => Boolean(line[1]));
}
