import { statePath } from "./state/home.ts";

/** Where `skill install` puts skills, and where `serve` looks for them. */
export const installedSkillsFolder = (): string => statePath("skills");
