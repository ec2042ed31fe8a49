import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { FoundServer } from "../../clients/read.ts";
import type { Recognized } from "../../clients/recognize.ts";
import { INIT_ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import type { PackageSpec } from "../../ecosystems/package-spec.ts";
import { listed } from "../../findings/text.ts";
import { getOwnProperty } from "../../formats/json-value.ts";
import type { Credential, IndexEntry } from "../../formats/types.ts";
import { isRequired } from "../../launch/credentials.ts";
import { type Fit, fitEntry, type Misfit } from "./fit.ts";
import { pathWords } from "./launch.ts";
import { passedByName, storedText, storedValues } from "./stored-values.ts";

/** A listed entry or an unlisted package, with the user's own values as they are stored. */
export type Pin = Fit & ({ entry: IndexEntry } | { entry?: undefined; spec: PackageSpec });

/** With one of these the runner gets the package from another place, or runs it another way. */
const RUNNER_VARIABLE = /^(npm_config_(?!yes|loglevel|cache)|(UV|PIP)_(?!CACHE)|DOCKER_(HOST|CONTEXT)$)/i;

/** The config's values as they are stored. */
function withStoredValues({ manifest, written }: FoundServer, given: Recognized, isForProject: boolean): Recognized {
  // `docker run -e NAME` and Hive's launcher take a value from the environment, if it is there.
  const inherited = Object.keys(given.env)
    .filter((name) => given.env[name] === `{${name}}`)
    .map((env_var): Credential => ({ id: env_var, env_var, description: "", required: false }));
  const credentials = [...(manifest.credentials ?? []), ...inherited];
  const stored = (text: string) => storedText(text, credentials, isForProject);
  return {
    ...given,
    url: given.url && stored(given.url),
    args: given.args.map(stored),
    env: storedValues({ ...passedByName(written), ...given.env }, credentials, isForProject),
    headers: storedValues(given.headers, credentials, isForProject),
  };
}

/** A server of the whole machine has no folder of its own, so its paths must be absolute. */
function withoutFolder(pin: Pin, { manifest, origin }: FoundServer): Pin | Misfit {
  if (manifest.stdio?.cwd) return { misfit: 'it has a "cwd" of its own' };
  if (pathWords({ args: pin.args }).some((word) => existsSync(resolve(origin.folder, word))))
    return { misfit: "one of its arguments is a relative path" };
  const env = { ...pin.env };
  for (const { env_var, kind } of pin.entry?.credentials ?? []) {
    const path = getOwnProperty(env, env_var);
    if (kind !== "path" || !path || isAbsolute(path) || /^(~|\$\{)/.test(path)) continue;
    if (origin.scope === "user") return { misfit: `its ${env_var} is a relative path` };
    env[env_var] = resolve(origin.folder, path);
  }
  return { ...pin, env };
}

function pinOfEntry(entry: IndexEntry, given: Recognized, asWritten: Recognized): Pin | Misfit {
  const fit = fitEntry(entry, given);
  if ("misfit" in fit) return fit;
  const missing = (entry.credentials ?? [])
    .filter(isRequired)
    .map(({ env_var }) => env_var)
    .filter(
      (name) =>
        !getOwnProperty(fit.env, name) && !getOwnProperty(asWritten.env, name) && !getOwnProperty(process.env, name),
    );
  if (missing.length > 0) return { misfit: `the entry needs ${listed(missing)}, which your config does not give` };
  // A path that the client does not name must not come from a variable that happens to be exported.
  const folder = entry.credentials?.find(
    (one) => one.kind === "path" && isRequired(one) && !getOwnProperty(fit.env, one.env_var),
  );
  return folder ? { misfit: `the entry needs a folder in ${folder.env_var}` } : { ...fit, entry };
}

/** How to pin a configured server, or why that would change it. Undefined when there is nothing to pin. */
export function pinFor(found: FoundServer, recognized: Recognized, isForProject: boolean): Pin | Misfit | undefined {
  const { entry, package: spec, specialFlags, executable } = recognized;
  if (!entry && !(spec && INIT_ECOSYSTEMS.includes(spec.ecosystem))) return undefined;
  const special = [
    ...specialFlags,
    ...Object.keys(found.manifest.stdio?.env ?? {}).filter((name) => RUNNER_VARIABLE.test(name)),
  ];
  if (special.length > 0) return { misfit: `it is started with ${listed(special)}` };

  const given = withStoredValues(found, recognized, isForProject);
  const { env, args } = given;
  let pin: Pin | Misfit = { misfit: "it names its program apart from its package" };
  if (entry) pin = pinOfEntry(entry, given, recognized);
  else if (spec && (executable ?? spec.name) === spec.name)
    pin = { spec, transport: "stdio", env, args, headers: {}, differences: [] };
  return "misfit" in pin || isForProject ? pin : withoutFolder(pin, found);
}
