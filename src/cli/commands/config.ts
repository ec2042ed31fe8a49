import { type Finding, usageError } from "../../findings/finding.ts";
import { getOwnProperty, mapValues } from "../../formats/json-value.ts";
import { ruleWarningsOf } from "../../local/agent-servers.ts";
import { readAgent } from "../../local/agents.ts";
import { refreshClients } from "../../local/clients/entries.ts";
import { changeValuesHere } from "../../local/clients/project-values.ts";
import { describeChange } from "../../local/clients/report.ts";
import { type ConfinementOptions, changedChoices, changesConfinement, choicesOf } from "../../local/confine/choices.ts";
import { choiceFindings } from "../../local/confine/describe.ts";
import { confinementFields, confinementOf, describeConfinement } from "../../local/confine/status.ts";
import type { Consent } from "../../local/install/dialogue.ts";
import { editServers } from "../../local/servers/edit.ts";
import { requireServer } from "../../local/servers/find.ts";
import { isSecretVariable, withoutSecrets } from "../../local/servers/secrets.ts";
import { type InstalledServer, reconfigured, variablesNotAllowed } from "../../local/servers/servers.ts";
import {
  absentFolders,
  choicesWith,
  misspelledSettings,
  unsetCredentials,
  withoutSettings,
} from "../../local/servers/settings.ts";
import { ruledServer, rulesOf } from "../../local/servers/tool-rules.ts";
import { unmatchedRules } from "../../selection/rules.ts";
import { terminalDialogue } from "../dialogue.ts";
import { type Outcome, withFindings } from "../outcome.ts";
import { hasSettings, type SettingOptions, settingsFrom } from "../settings.ts";
import { table } from "../table.ts";
import { configureIndex, type IndexOptions } from "./config-index.ts";
import { changedRules, changesRules, type RuleOptions, ruleRows, writeProjectRules } from "./config-rules.ts";

interface Options extends SettingOptions, Consent, IndexOptions, RuleOptions, ConfinementOptions {
  unset?: string[];
  autoUpdate?: "on" | "off";
  check: boolean;
}

const HIDDEN = "(hidden)";

export async function run(name: string | undefined, options: Options): Promise<Outcome> {
  const { set, secret, header, secretHeader, autoUpdate, indexUrl, indexToken, refreshHours } = options;
  const isAboutServer =
    (changesRules(options) || changesConfinement(options) || undefined) ??
    set ??
    secret ??
    header ??
    secretHeader ??
    options.unset ??
    options.allowEnv ??
    autoUpdate;
  if (name === undefined) {
    if (isAboutServer) throw usageError("No server is named", "Name it: hive-mcp config NAME --set K=V");
    return configureIndex(options);
  }
  if ((indexUrl ?? indexToken ?? refreshHours) !== undefined)
    throw usageError("The index's settings belong to no server", "Leave the name out.");

  const before = requireServer(name);
  if (!isAboutServer) return shown(before, unsetCredentials(before));
  if (before.transport === "stdio" && (header ?? secretHeader))
    throw usageError("A stdio server gets no headers", "Use --set or --secret for a variable.");
  const settings = await settingsFrom(options);
  const findings = misspelledSettings(before.manifest, settings);
  if (before.project && changesRules(options)) await writeProjectRules(before.project, name, options);
  const [after = before] = await editServers([name], (server) => {
    const cleared = withoutSettings(server, options.unset ?? []);
    findings.push(...cleared.findings);
    return reconfigured(cleared.server, {
      ...choicesWith(cleared.server, settings, server.manifest),
      ...(!server.project && { rules: changedRules(server.rules, options) }),
      confinement: changedChoices(server.confinement, options),
      ...(autoUpdate && { autoUpdate: autoUpdate === "on" }),
    });
  });

  findings.push(...unsetCredentials(after), ...absentFolders(after), ...(await choiceFindings(after, options)));
  if (
    options.check &&
    before.kind === "registry" &&
    after.kind === "registry" &&
    (hasSettings(settings) || options.unset)
  ) {
    const { recheckTools } = await import("../../local/install/recheck.ts");
    findings.push(...(await recheckTools({ before, after }, options, terminalDialogue())));
  }
  if (changesRules(options))
    findings.push(...(after.project ? ruleWarningsOf(readAgent(after.project)) : unmatchedRules(ruledServer(after))));
  await changeValuesHere(after, { names: [...Object.keys(settings.env), ...(options.unset ?? [])] });
  const clients = await refreshClients(after);
  const outcome = await shown(after, [...findings, ...clients.findings], { clients: clients.changes });
  return { ...outcome, text: () => [outcome.text(), ...clients.changes.map(describeChange)].join("\n") };
}

async function shown(server: InstalledServer, findings: Finding[], more = {}): Promise<Outcome> {
  const { kind, name, overrides, manifest, values, pinned, autoUpdate } = server;
  const env = mapValues(overrides.env, (value, key) =>
    isSecretVariable(server, key) ? HIDDEN : withoutSecrets(server, value),
  );
  const headers = mapValues(overrides.headers, () => HIDDEN);
  const others = (manifest.credentials ?? []).filter(({ env_var }) => getOwnProperty(env, env_var) === undefined);
  const notAllowed = variablesNotAllowed(server, manifest);
  const confinement = await confinementOf(server);
  const { allow_hosts, allow_paths } = choicesOf(server);
  const reach = { ...confinementFields(confinement), allow_hosts, allow_paths };
  const rows = [
    ...Object.entries(env),
    ...others.map(({ env_var, default: preset }) => [
      env_var,
      getOwnProperty(values, env_var)
        ? "(from the environment)"
        : preset === undefined
          ? "(not set)"
          : `${preset} (default)`,
      ...(notAllowed.includes(env_var) ? [`to take it from your environment: --allow-env ${env_var}`] : []),
    ]),
    ...Object.entries(headers).map(([header, value]) => [`${header}:`, value]),
    ...ruleRows(server),
    ...(confinement && manifest.permissions ? [["sandbox", describeConfinement(confinement)]] : []),
    ...allow_hosts.map((host) => ["allowed host", host]),
    ...allow_paths.map((path) => ["allowed path", path]),
    ...(kind === "registry" ? [["auto-update", pinned ? "off (pinned)" : autoUpdate ? "on" : "off"]] : []),
  ];
  return withFindings(
    findings,
    { name, env, headers, auto_update: autoUpdate, rules: rulesOf(server), ...reach, ...more },
    () => (rows.length > 0 ? `${name}\n${table(rows, "  ")}` : `${name} has no settings.`),
  );
}
