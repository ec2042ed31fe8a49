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
    usage: "why-not <name>",
    summary: "explain why an agent does not get a server or a tool",
    examples: ["why-not memory --agent ./agents/researcher"],
    load: () => import("../commands/why-not.ts"),
  }).option("--agent <dir>", "the agent's folder", ".");
}
