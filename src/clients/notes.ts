import { type Finding, warning } from "../findings/finding.ts";
import { listed, oneLine, quoted } from "../findings/text.ts";
import type { Credential, IndexEntry, OperatingSystem } from "../formats/types.ts";
import { isRequired, missingCredentials, type Values } from "../launch/credentials.ts";
import { needsOf, stepsByHand } from "../launch/needs.ts";
import { blank } from "../launch/placeholders.ts";
import { startLine } from "./commands.ts";
import { throughHub } from "./route.ts";
import type { Delivery, ServerConfig } from "./server-config.ts";

/** Something that the user must do or know. It holds a contributor's text, so show it as text. */
export interface Note {
  server: string;
  text: string;
  /** The credential that it is about. */
  variable?: string;
  /** Where to get that credential. */
  url?: string;
}

const credentialNote = (server: string, lead: string, { env_var, description, help_url }: Credential): Note => ({
  server,
  text: `${lead}: ${oneLine(description)}`,
  variable: env_var,
  ...(help_url && { url: help_url }),
});

function instruction(variable: string, delivery: Delivery, label: string): string | undefined {
  if (delivery === "blank") return `Replace every ${blank(variable)} with your value`;
  if (delivery === "environment") return `Set ${variable} in the environment that ${label} starts in`;
  if (delivery === "prompt") return `${label} asks for ${variable} at the first start`;
  return undefined;
}

const inputsAdvice = (name: string): string =>
  "VS Code does not pass a server that asks for a value on to Copilot's other agents, such as Copilot CLI. " +
  `To use it there too: ${throughHub(name)}`;

/** What the client does not do by itself. */
export const entryAdvice = (
  { name, inputs, startFirst, isBridged }: ServerConfig,
  label: string,
  os: OperatingSystem,
): string[] => [
  ...(inputs.length > 0 ? [inputsAdvice(name)] : []),
  ...(startFirst ? [`Start the server first: ${startLine(startFirst, os)}`] : []),
  ...(isBridged ? [`${label} reaches it through the mcp-remote bridge, which needs Node.js.`] : []),
];

export function configNotes(config: ServerConfig, label: string, os: OperatingSystem): Note[] {
  const { name: server, credentials, startFirst } = config;
  const notes = credentials.flatMap(({ credential, delivery }) => {
    const variable = credential.env_var;
    const leftOut = isRequired(credential)
      ? startFirst && `Replace every ${blank(variable)} in the start command with your value`
      : `${variable} is optional, and left out`;
    const lead = delivery === "left_out" ? leftOut : instruction(variable, delivery, label);
    return lead ? [credentialNote(server, lead, credential)] : [];
  });
  return [...entryAdvice(config, label, os).map((text) => ({ server, text })), ...notes];
}

export function hiveNotes(
  { name: server, credentials = [], hive_limitation }: IndexEntry,
  values: Values = {},
): Note[] {
  const asked = missingCredentials({ credentials }, values).map((credential) =>
    credentialNote(server, `The install asks for ${credential.env_var}`, credential),
  );
  return [...(hive_limitation ? [{ server, text: hive_limitation }] : []), ...asked];
}

/** What holds in every client. */
export function entryNotes(entry: IndexEntry): Note[] {
  const { name: server, prerequisites = [] } = entry;
  const texts = prerequisites.map((prerequisite) => `Before it can run: ${oneLine(prerequisite)}`);
  return [...texts, ...stepsByHand(needsOf(entry)).map(oneLine)].map((text) => ({ server, text }));
}

export function entryWarnings({ name, deprecated, deprecated_by, supported_os }: IndexEntry, os: OperatingSystem) {
  const findings: Finding[] = [];
  if (deprecated || deprecated_by) {
    const fix = deprecated_by ? `Use ${quoted(deprecated_by)} instead.` : "Look for another with `hive-mcp search`.";
    findings.push(
      warning("SNIPPET_DEPRECATED", { what: `${quoted(name)} is deprecated`, why: "It may stop working.", fix }),
    );
  }
  if (supported_os && !supported_os.includes(os)) {
    const what = `${quoted(name)} does not list ${os} as supported`;
    findings.push(
      warning("SNIPPET_OTHER_OS", {
        what,
        why: "It may not start there.",
        fix: `Run it on ${listed(supported_os, "or")}.`,
      }),
    );
  }
  return findings;
}

/** Two servers that read one variable get the same value, which may be meant for only one of them. */
export function sharedVariableWarnings(configs: ServerConfig[]): Finding[] {
  const readers = new Map<string, string[]>();
  for (const { name, credentials } of configs) {
    for (const { credential, delivery } of credentials)
      if (delivery === "environment")
        readers.set(credential.env_var, [...(readers.get(credential.env_var) ?? []), name]);
  }
  return [...readers]
    .filter(([, names]) => names.length > 1)
    .map(([variable, names]) =>
      warning("SNIPPET_SHARED_VARIABLE", {
        what: `${listed(names.map(quoted))} each read ${variable} from the environment`,
        why: "They would all get the same value.",
        fix: "If each needs its own, install them with `hive-mcp install`, which keeps their values apart.",
      }),
    );
}
