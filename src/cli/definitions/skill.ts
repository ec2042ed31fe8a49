import type { Command } from "commander";

export function defineSkillCommands(_program: Command, _registry: Command): void {}
