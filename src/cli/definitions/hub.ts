import type { Command } from "commander";

export function defineHubCommands(_program: Command, _registry: Command): void {}
