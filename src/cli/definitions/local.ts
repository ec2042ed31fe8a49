import type { Command } from "commander";

export function defineLocalCommands(_program: Command, _registry: Command): void {}
