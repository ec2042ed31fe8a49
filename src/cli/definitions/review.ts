import type { Command } from "commander";

export function defineReviewCommands(_program: Command, _registry: Command): void {}
