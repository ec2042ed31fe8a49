import { existsSync } from "node:fs";
import { join } from "node:path";
import { readJsonFile } from "../formats/files.node.ts";
import { validate as validateIntake } from "../formats/generated/intake.ts";
import { layout } from "../formats/layout.ts";
import { LIMITS } from "../formats/limits.ts";
import type { IntakeState, SourceState } from "../formats/types.ts";

export function readIntakeState(root: string): IntakeState {
  const path = join(root, layout.intake);
  return existsSync(path) ? readJsonFile(path, validateIntake, LIMITS.indexBytes) : { format_version: 1, sources: {} };
}

export const stateOfSource = ({ sources }: IntakeState, registry: string): SourceState =>
  sources[registry] ?? { refused: {}, proposed: {}, unreachable_since: {} };
