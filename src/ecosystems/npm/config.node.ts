import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { parse } from "ini";
import { readTextFile } from "../../formats/files.node.ts";
import { packageRoot } from "../../formats/package-root.node.ts";
import { UnreachableError } from "../../network/unreachable.ts";

/** npm's settings by their names in `.npmrc`, with the credentials. */
export type NpmConfig = Readonly<Record<string, unknown>>;

const read = new WeakMap<NodeJS.ProcessEnv, Promise<NpmConfig>>();

const HOW_TO_REACH_REGISTRY = /^(\/\/.*|(@.+:)?registry|ca|cafile|strict-ssl|(https-|no)?proxy|fetch-retries)$/;

/** npm does not print a credential, or an address that holds one, so those come from its files and variables. */
function unprintedSettings(files: unknown[], env: NodeJS.ProcessEnv): NpmConfig {
  const inFiles = files.flatMap((file) =>
    typeof file === "string" && existsSync(file) ? Object.entries(parse(readTextFile(file))) : [],
  );
  const inVariables = Object.entries(env).flatMap(([name, value]) => {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    return key && value ? [[key.startsWith("//") ? key : key.toLowerCase().replaceAll("_", "-"), value] as const] : [];
  });
  return Object.fromEntries(
    [...inFiles, ...inVariables]
      .filter(([key]) => /^\/\/|(registry|proxy)$/.test(key))
      .map(([key, value]) => [withVariables(key, env), typeof value === "string" ? withVariables(value, env) : value]),
  );
}

const withVariables = (text: string, env: NodeJS.ProcessEnv): string =>
  text.replace(/\$\{(\w+)\??\}/g, (_, name) => env[name] ?? "");

/** `--global` leaves out the working folder's `.npmrc`, which in a pull request is a stranger's. */
async function askNpm(env: NodeJS.ProcessEnv): Promise<NpmConfig> {
  // npm cannot start in a folder that its user may not enter.
  const npm = execa({ env, extendEnv: false, cwd: packageRoot, reject: false, timeout: 30_000, stdin: "ignore" });
  const { stdout, failed } =
    await npm`npm config list --json --global --workspaces=false --no-update-notifier --logs-max=0`;
  if (failed) throw new UnreachableError("`npm config list` failed, so npm's registry is not known");
  const listed = JSON.parse(stdout);
  return { ...listed, ...unprintedSettings([listed.globalconfig, listed.userconfig], env) };
}

/** npm is asked once for each environment. */
export function npmConfig(env = process.env): Promise<NpmConfig> {
  const config = read.get(env) ?? askNpm(env);
  read.set(env, config);
  return config;
}

/** The settings that say where the package registry is and how to reach it. */
export async function registrySettings(): Promise<NpmConfig> {
  const settings = Object.entries(await npmConfig());
  return Object.fromEntries(
    settings.filter(([key, value]) => HOW_TO_REACH_REGISTRY.test(key) && value !== null && value !== ""),
  );
}

/** The registry from which npm takes a package. */
export const npmRegistryOf = (name: string, config: NpmConfig): string =>
  String(config[`${name.split("/")[0]}:registry`] ?? config.registry);

/** With no settings at all, npm names its public registry. */
const UNCONFIGURED = {
  PATH: process.env.PATH,
  npm_config_userconfig: join(devNull, "user"),
  npm_config_globalconfig: join(devNull, "global"),
};

/** The registry that is configured for a package, then the public one, which it may mirror. */
export async function* npmRegistries(name: string): AsyncIterable<string> {
  for (const env of [process.env, UNCONFIGURED]) yield npmRegistryOf(name, await npmConfig(env));
}

/** The address of the public registry's sister service, when the package comes from that registry. */
export async function publicNpmApi(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const [configured, builtIn] = await Promise.all([npmConfig(env), npmConfig(UNCONFIGURED)]);
  const { origin } = new URL(String(builtIn.registry));
  return URL.parse(npmRegistryOf(name, configured))?.origin === origin
    ? origin.replace("//registry.", "//api.")
    : undefined;
}

/** The credential that npm sends to a registry: the one for the longest prefix of its address. */
export function npmAuthorization(registry: string, config: NpmConfig): Record<string, string> {
  const { host, pathname } = new URL(registry);
  for (let prefix = `//${host}${pathname}`; prefix.length > 2; prefix = prefix.replace(/([^/]+|\/)$/, "")) {
    const setting = (name: string) => config[`${prefix}:${name}`] ?? config[`${prefix}/:${name}`];
    if (setting("_authToken")) return { authorization: `Bearer ${setting("_authToken")}` };
    if (setting("_auth")) return { authorization: `Basic ${setting("_auth")}` };
    if (setting("username") && setting("_password"))
      return { authorization: `Basic ${btoa(`${setting("username")}:${atob(String(setting("_password")))}`)}` };
  }
  return {};
}
