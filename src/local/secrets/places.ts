import { mapValues } from "../../formats/json-value.ts";
import { secretReferencesIn, variablesIn } from "../servers/references.ts";
import { type InstalledServer, reconfigured } from "../servers/servers.ts";
import { changeStore } from "../servers/store.ts";
import { readFromKeychain } from "./read.ts";
import { plainSecretsOf } from "./write.ts";

export interface SecretPlace {
  server: string;
  project?: string;
  /** The variable or the header. */
  name: string;
  place: "keychain" | "file" | "environment" | "command";
}

function placeReferredTo(text: string): SecretPlace["place"] | undefined {
  if (secretReferencesIn(text, "keychain").length > 0) return "keychain";
  if (secretReferencesIn(text, "cmd").length > 0) return "command";
  return variablesIn(text).length > 0 ? "environment" : undefined;
}

/** Where each of a server's secrets is. It does not open the keychain. */
export function secretPlacesOf(server: InstalledServer): SecretPlace[] {
  const { env, headers } = server.overrides;
  const inFile = plainSecretsOf(server).map(({ key }) => key);
  return Object.entries({ ...env, ...headers }).flatMap(([name, text]) => {
    const place = inFile.includes(name) ? "file" : placeReferredTo(String(text));
    return place ? { server: server.name, project: server.project, name, place } : [];
  });
}

/** Gives the server as it is stored afterwards, or undefined if it had no secret to move. */
export async function moveSecrets(server: InstalledServer, to: "keychain" | "file") {
  const from = to === "file" ? "keychain" : "file";
  if (!secretPlacesOf(server).some(({ place }) => place === from)) return undefined;
  const secrets = to === "file" ? await readFromKeychain(server) : undefined;
  const filledIn = (values: Record<string, string>) => mapValues(values, (text) => secrets?.get(text) ?? text);
  return changeStore((store) => {
    const current = store.get(server.name);
    if (!current) return undefined;
    const { overrides } = current;
    const moved = reconfigured(current, {
      overrides: { ...overrides, env: filledIn(overrides.env), headers: filledIn(overrides.headers) },
    });
    store.saveWithSecretsIn(to, moved);
    return moved;
  }, server.project);
}
