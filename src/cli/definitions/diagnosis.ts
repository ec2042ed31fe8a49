import { type Command, Option } from "commander";
import { defineCommand, indexOption } from "../define.ts";
import { timeoutOption } from "./local.ts";

export function defineDiagnosisCommands(program: Command): void {
  defineCommand(program, {
    usage: "audit [dir]",
    summary: "check the servers in every client's config, without starting or changing anything",
    examples: ["audit", "audit ./my-project --offline"],
    load: () => import("../commands/audit.ts"),
  })
    .option("--offline", "send nothing; by default, OSV gets the names and versions of public packages")
    .addOption(new Option("--online", "also ask npm and PyPI which packages are deprecated").conflicts("offline"))
    .addOption(indexOption());

  defineCommand(program, {
    usage: "health [names...]",
    summary: "start servers, and check that they list their tools",
    examples: ["health", "health memory"],
    load: () => import("../commands/health.ts"),
  }).addOption(timeoutOption());

  defineCommand(program, {
    usage: "doctor [names...]",
    summary: "find what is wrong with servers, and the command that fixes it",
    examples: ["doctor", "doctor jira --online"],
    load: () => import("../commands/doctor.ts"),
  })
    .option("--online", "also ask OSV about the installed packages")
    .option("--hive-version <version>", "your Hive's version (default: the one that Hive last noted)")
    .addOption(timeoutOption());

  defineCommand(program, {
    usage: "secrets [names...]",
    summary: "show where each secret is kept, or move them to the system's keychain",
    examples: ["secrets", "secrets --move", "secrets jira --to file"],
    load: () => import("../commands/secrets.ts"),
  })
    .option("--move", "move the secrets in hive-mcp's private file to the system's keychain")
    .addOption(
      new Option("--to <place>", "move them to this place").choices(["keychain", "file"]).implies({ move: true }),
    )
    .option("--prune", "delete the secrets that were removed while the keychain was locked");

  defineCommand(program, {
    usage: "inspect <name>",
    summary: "show an installed server's resolved config, the agents that get it and its shadowed tools",
    examples: ["inspect memory --agents ./agents"],
    load: () => import("../commands/inspect.ts"),
  }).option("--agents <dir>", "the folder in or under which the agents are", ".");

  defineCommand(program, {
    usage: "why-not <name>",
    summary: "explain why an agent does not get a server or a tool",
    examples: ["why-not memory --agent ./agents/researcher"],
    load: () => import("../commands/why-not.ts"),
  }).option("--agent <dir>", "the agent's folder", ".");
}
