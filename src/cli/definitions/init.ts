import type { Command } from "commander";

export function defineInitCommands(_program: Command, _registry: Command): void {}
