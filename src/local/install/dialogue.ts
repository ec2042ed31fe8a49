import type { Credential } from "../../formats/types.ts";

/** How an install talks to the user. With no terminal there is nobody to ask. */
export interface Dialogue {
  say(text: string): void;
  confirm?(question: string, presumed: boolean): Promise<boolean>;
  ask?(credential: Credential): Promise<string>;
}

/** What the user has agreed to beforehand, by flags. */
export interface Consent {
  /** Answers the ordinary questions, and none of those below. */
  yes?: boolean;
  acceptSensitive?: boolean;
  acceptTools?: boolean;
  allowBreaking?: boolean;
  skipMalwareCheck?: boolean;
}
