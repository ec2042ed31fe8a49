import type { Command } from "commander";

export function defineProbeCommands(_program: Command, _registry: Command): void {}
