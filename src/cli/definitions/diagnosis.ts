import type { Command } from "commander";

export function defineDiagnosisCommands(_program: Command, _registry: Command): void {}
