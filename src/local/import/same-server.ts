import { resolve } from "node:path";
import { isSameJson } from "../../contract/canonical.ts";
import { packageIdentity } from "../../ecosystems/package-spec.ts";
import { mapValues } from "../../formats/json-value.ts";
import type { Block } from "../../launch/blocks.ts";
import { clientRecords } from "../clients/records.ts";
import { readFromKeychain } from "../secrets/read.ts";
import type { ServerDefinition } from "../servers/custom-server.ts";
import { fillSecrets } from "../servers/references.ts";
import { type InstalledServer, newInstance } from "../servers/servers.ts";
import { choicesWith, type Settings } from "../servers/settings.ts";
import type { ImportedServer } from "./plan.ts";

const launchParts = ({ command, args = [], cwd, url, socket_path, env = {}, headers = {} }: Block = {}) => [
  [command, cwd, url, socket_path].map((part) => part ?? null),
  [args, env, headers],
];

/** Whether an installed server does what importing this one would, with the same values and tool rules. */
export async function isSameServer(
  installed: InstalledServer,
  server: ImportedServer,
  copy: ServerDefinition,
  file: string,
): Promise<boolean> {
  if (!isSameJson(installed.rules ?? {}, copy.rules ?? {}) && copy.rules) return false;
  // `install --client` wrote this entry from the installed server.
  const isOurs = clientRecords(server.name).some((record) => record.file === resolve(file));
  if (isOurs && installed.name === server.name) return true;

  const hasSettings = async (settings: Settings) => {
    const secrets = await readFromKeychain(installed);
    const revealed = (values: Record<string, string>) =>
      mapValues(values, (text) => fillSecrets(String(text), secrets));
    const { env, headers } = choicesWith(newInstance(server.name), settings, installed.manifest).overrides;
    return isSameJson([env, headers], [installed.overrides.env, installed.overrides.headers].map(revealed));
  };
  if (installed.kind !== "registry") {
    const [have, want] = [installed.manifest[installed.transport], copy.manifest[server.transport]];
    return (
      installed.transport === server.transport &&
      isSameJson(launchParts(have), launchParts(want)) &&
      hasSettings(copy.settings)
    );
  }
  const { pin } = server;
  const { name, package: runs } = installed.release;
  const isSameSource = pin?.entry
    ? pin.entry.name === name
    : pin && runs && packageIdentity(pin.spec) === packageIdentity(runs);
  return Boolean(pin && isSameSource && isSameJson(installed.args ?? [], pin.args) && (await hasSettings(pin)));
}
