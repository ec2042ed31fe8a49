import type { HealthState } from "../../formats/types.ts";

/** Each state as a label and as a sentence, in the order of a summary. */
export const HEALTH_WORDS: Record<HealthState, { label: string; meaning: string }> = {
  passing: { label: "Passing", meaning: "It started, and its tools match the record." },
  drifted: { label: "Drifted", meaning: "It started, but its tools differ from the record." },
  auth_required: { label: "Needs sign-in", meaning: "It asks for a real account, so its tools were not seen." },
  failing: { label: "Failing", meaning: "It did not start, an example failed, or it looked up an undeclared host." },
  unchecked: { label: "Unchecked", meaning: "The registry has not confirmed that it starts." },
};
