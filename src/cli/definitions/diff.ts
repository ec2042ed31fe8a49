import type { Command } from "commander";

export function defineDiffCommands(_program: Command, _registry: Command): void {}
