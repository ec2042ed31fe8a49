import { codesByArea } from "../../src/findings/codes.ts";
import { table } from "./table.ts";

const HEADINGS: Record<keyof typeof codesByArea, string> = {
  general: "Files and usage",
  manifest: "Manifests",
  contract: "Tool lists",
  packages: "Packages",
  probe: "Probes",
  catalog: "The site",
  clients: "Clients and selection",
  review: "Pull requests",
  local: "Installed servers",
  project: "A project's servers",
  secrets: "Secrets",
  audit: "The audit",
  hub: "The hub",
  skills: "Skills",
};

const section = (area: keyof typeof codesByArea): string =>
  `## ${HEADINGS[area]}\n\n${table(
    ["Code", "Meaning"],
    Object.entries(codesByArea[area]).map(([code, meaning]) => [`\`${code}\``, String(meaning)]),
  )}`;

export const codesPage = (): string => `# Error codes

Every error and warning is a finding: \`{code, severity, what, why, fix}\`, with \`file\`, \`line\` and \`column\` where it
has a place. \`severity\` is \`error\` or \`warning\`, and \`fix\` is a command or the exact edit.

${(Object.keys(HEADINGS) as (keyof typeof HEADINGS)[]).map(section).join("\n\n")}
`;
