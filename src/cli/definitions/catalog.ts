import type { Command } from "commander";

export function defineCatalogCommands(_program: Command, _registry: Command): void {}
