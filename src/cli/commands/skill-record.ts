import { messageOf } from "../../findings/finding.ts";
import { logSkillEvent, type SkillEvent } from "../../local/skills-log.ts";
import { progress } from "../outcome.ts";

/** For the `skill` commands. */
export const record = (event: SkillEvent): void =>
  logSkillEvent(event, (cause) => progress(`Warning: the log of skills was not written (${messageOf(cause)})`));
