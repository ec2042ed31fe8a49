import type { Code } from "./codes.ts";
import type { Finding } from "./finding.ts";

/** The warnings that keep a change waiting until a maintainer has looked at it. */
const FOR_A_MAINTAINER: ReadonlySet<Code> = new Set<Code>([
  "MANIFEST_LOOKALIKE_NAME",
  "MANIFEST_PROBE_PERMISSION",
  "LAUNCH_OTHER_COMMAND",
  "REVIEW_NEW_ENTRY",
  "REVIEW_REMOVAL",
  "REVIEW_NOT_THE_MAINTAINER",
  "REVIEW_CLAIM",
  "REVIEW_GUARDED_FIELD",
  "REVIEW_PIN_LOOSENED",
  "REVIEW_PERMISSIONS_WIDENED",
  "REVIEW_EXAMPLE_DIFFERS",
  "REVIEW_NEW_TAG",
  "REVIEW_NOT_PROBED",
  "REVIEW_SKILL",
  "REVIEW_OTHER_FILE",
  "REVIEW_TOO_LARGE",
]);

export const needsMaintainer = ({ code }: Finding): boolean => FOR_A_MAINTAINER.has(code);
