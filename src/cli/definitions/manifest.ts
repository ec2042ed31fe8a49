import type { Command } from "commander";

export function defineManifestCommands(_program: Command, _registry: Command): void {}
