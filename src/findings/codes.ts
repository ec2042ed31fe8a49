import { auditCodes } from "./codes/audit.ts";
import { catalogCodes } from "./codes/catalog.ts";
import { clientsCodes } from "./codes/clients.ts";
import { contractCodes } from "./codes/contract.ts";
import { generalCodes } from "./codes/general.ts";
import { hubCodes } from "./codes/hub.ts";
import { localCodes } from "./codes/local.ts";
import { manifestCodes } from "./codes/manifest.ts";
import { packagesCodes } from "./codes/packages.ts";
import { probeCodes } from "./codes/probe.ts";
import { projectCodes } from "./codes/project.ts";
import { reviewCodes } from "./codes/review.ts";
import { secretsCodes } from "./codes/secrets.ts";
import { skillsCodes } from "./codes/skills.ts";

/** Every code with its meaning, by area. The reference page is written from this. */
export const codesByArea = {
  general: generalCodes,
  manifest: manifestCodes,
  contract: contractCodes,
  packages: packagesCodes,
  probe: probeCodes,
  catalog: catalogCodes,
  clients: clientsCodes,
  review: reviewCodes,
  local: localCodes,
  project: projectCodes,
  secrets: secretsCodes,
  audit: auditCodes,
  hub: hubCodes,
  skills: skillsCodes,
};

type Areas = typeof codesByArea;
export type Code = { [Area in keyof Areas]: keyof Areas[Area] }[keyof Areas];
