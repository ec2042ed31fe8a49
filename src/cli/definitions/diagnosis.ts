import { type Command, Option } from "commander";
import { CLIENT_IDS } from "../../clients/clients.ts";
import { defineCommand, indexOption } from "../define.ts";

export function defineDiagnosisCommands(program: Command, _registry: Command): void {
  defineCommand(program, {
    usage: "snippet <names...>",
    summary: "print what adds servers to a client",
    examples: ["snippet memory --client cursor", "snippet memory filesystem --client codex --os windows"],
    load: () => import("../commands/snippet.ts"),
  })
    .addOption(new Option("--client <client>", "the client to write for").choices(CLIENT_IDS).makeOptionMandatory())
    .addOption(
      new Option("--os <os>", "the system that it runs on (default: this one)").choices(["linux", "macos", "windows"]),
    )
    .addOption(indexOption());

  defineCommand(program, {
    usage: "suggest [dir]",
    summary: "offer servers that fit a project, and install the ones you choose",
    examples: ["suggest", "suggest ./web --install playwright"],
    load: () => import("../commands/suggest.ts"),
  })
    .option("--install <names...>", "install these of the suggested servers")
    .option("-y, --yes", "ask nothing, and install every suggested server unless --install names some")
    .option("--conformance <level>", "also offer the servers for this conformance level")
    .addOption(indexOption());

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
