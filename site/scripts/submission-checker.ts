import type { Outline } from "../../src/catalog/site/outline.ts";
import { sitePaths } from "../../src/catalog/site/paths.ts";
import { parseJsonDocument } from "../../src/formats/json-document.ts";
import type { Manifest } from "../../src/formats/types.ts";
import { asRule, checkManifestText, placeInManifest } from "../../src/manifest/check.ts";
import { type LaunchKey, Peers } from "../../src/manifest/rules/peers.ts";
import { leftoverPlaceholders } from "../markup/example-manifest.ts";
import { fetchJson } from "./fetch-json.ts";

const FILE = "manifest.json";

/** Gives the registry's own validator, with what it must know of the listed entries. */
export async function loadChecker() {
  const [outline, launches] = await Promise.all([
    fetchJson<Outline>(sitePaths.outline),
    fetchJson<Record<string, LaunchKey[]>>(sitePaths.names),
  ]);
  if (!outline || !launches) throw new Error("The registry's data is missing");
  const { taxonomy, settings } = outline;
  const names = new Set(Object.keys(launches));

  const collisions = (manifest: Manifest) => {
    const others = [...names].filter((name) => name !== manifest.name);
    const peers = new Peers(others);
    for (const name of others) peers.add(name, undefined, launches[name]);
    return peers.admit(manifest.name, manifest, !names.has(manifest.name)).map(asRule);
  };

  function check(text: string) {
    const context = { taxonomy, names, privateHosts: settings.private_hosts, now: new Date() };
    const { manifest, findings } = checkManifestText(text, FILE, context);
    if (!manifest) return { findings, isListed: false };
    const more = [...collisions(manifest), ...leftoverPlaceholders(manifest)];
    const all = placeInManifest(more, parseJsonDocument(text, FILE), findings);
    return { name: manifest.name, findings: all, isListed: names.has(manifest.name) };
  }
  return { check, settings };
}
