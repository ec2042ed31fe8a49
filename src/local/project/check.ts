import { error, type Finding } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { ProjectServer } from "../../formats/types.ts";
import { hostsIn } from "../confine/choices.ts";

const SOURCES = ["use", "command", "url"] as const;

/** The fields that mean nothing beside a command or a URL. */
const UNUSABLE = { use: [], command: ["headers"], url: ["args", "set", "cwd"] } as const;

const CONFINEMENT = ["confine", "allow_hosts", "allow_paths"] as const;

/** What the schema cannot say about a server in `mcp_registry.json`: which of its fields go together. */
export function projectServerFindings(name: string, server: ProjectServer): Finding[] {
  const [source = "use", ...others] = SOURCES.filter((field) => field in server);
  const clash = (field: string, why: string) =>
    error("PROJECT_SERVER_INVALID", {
      at: ["servers", name, field],
      at_key: true,
      what: `${quoted(name)} has both "${source}" and "${field}"`,
      why,
      fix: "Remove one of them.",
    });
  return [
    ...CONFINEMENT.filter((field) => source !== "use" && field in server).map((field) =>
      clash(field, "Only an entry that declares permissions is confined."),
    ),
    ...(server.allow_hosts ?? []).flatMap((host, index) =>
      host.includes("${") || hostsIn(host).length > 0
        ? []
        : error("PROJECT_SERVER_INVALID", {
            at: ["servers", name, "allow_hosts", index],
            what: `${quoted(host)} is not a host`,
            why: "It would permit nothing.",
            fix: "Write it as api.example.com, *.example.com or localhost:5432.",
          }),
    ),
    ...others.map((field) => clash(field, "A server is an entry or a package, or a command, or a URL.")),
    ...UNUSABLE[source]
      .filter((field) => field in server)
      .map((field) => clash(field, 'A command takes "args" and "set", and a URL takes "headers".')),
  ];
}
