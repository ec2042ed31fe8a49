import type { Command } from "commander";
import { defineCommand } from "../define.ts";

export function defineDiffCommands(program: Command, _registry: Command): void {
  defineCommand(program, {
    usage: "diff <old> <new>",
    summary: "compare two tool lists (contracts, manifests or tools/list results) and say what breaks",
    examples: ["diff old/contract.json registry/servers/memory/contract.json"],
    load: () => import("../commands/diff.ts"),
  });
}
