import { rmSync } from "node:fs";
import { installedSkillFolder } from "../../local/skills.ts";
import type { Outcome } from "../outcome.ts";
import { record } from "./skill-record.ts";

export function run(name: string): Outcome {
  const folder = installedSkillFolder(name);
  rmSync(folder, { recursive: true });
  record({ event: "remove", via: "cli", status: "success", skill: name });
  return { json: { removed: name, folder }, text: () => `Removed ${name}.` };
}
