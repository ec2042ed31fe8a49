import { mapValues } from "../formats/json-value.ts";
import type { Credential, Manifest, StdioBlock, Transport } from "../formats/types.ts";
import type { Block } from "./blocks.ts";
import { bridgeCommand } from "./bridge.ts";
import { isAddress, isRequired } from "./credentials.ts";
import { type FilledArgument, launcherBlock } from "./hive-launcher.ts";
import { blank, placeholdersIn, splitTemplate } from "./placeholders.ts";
import { encodeForUrl, resolveLaunch } from "./resolve.ts";

/** Whether a text has the placeholder of a credential. */
export const holdsValue = ({ credentials = [] }: Manifest, template: string): boolean =>
  placeholdersIn(template).some((name) => credentials.some(({ env_var }) => env_var === name));

/** The only other placeholder that a stdio or remote launch can have is the entry's name. */
const withName = ({ name }: Manifest, template: string): string => template.replaceAll("{name}", name);

function argument(manifest: Manifest, template: string, form?: FilledArgument["form"]): string | FilledArgument {
  const text = withName(manifest, template);
  return holdsValue(manifest, text) ? { parts: splitTemplate(text), form } : text;
}

/**
 * In Hive, a default in `stdio.env` replaces the address that the user has exported, and a server that gets no address
 * uses its vendor's. Either would send a token to the wrong host. Hive also leaves `~` in a path as it is.
 */
const isUnsafeAsPlainVariable = (credential: Credential): boolean =>
  credential.kind === "path" ||
  (credential.default !== undefined && isAddress(credential)) ||
  (isRequired(credential) && /(^|_)(UR[LI]|HOST|ENDPOINT)$/i.test(credential.env_var));

/** Hive passes a value only as a variable of its own name. A launch that needs more than that gets the launcher. */
export function stdioBlock(manifest: Manifest, block: StdioBlock): Block {
  const variables = Object.entries(block.env ?? {}).filter(([name, text]) => text !== `{${name}}`);
  const filled = Object.fromEntries(variables.filter(([, text]) => holdsValue(manifest, text)));
  const fixed = Object.fromEntries(variables.filter(([, text]) => !holdsValue(manifest, text)));
  const args = (block.args ?? []).map((arg) => argument(manifest, arg));
  const hasTemplate = Object.keys(filled).length > 0 || args.some((arg) => typeof arg !== "string");
  if (!hasTemplate && !manifest.credentials?.some(isUnsafeAsPlainVariable))
    return literalBlock(manifest, "stdio", block);

  const env = mapValues(filled, (text) => splitTemplate(withName(manifest, text)));
  return {
    ...launcherBlock(manifest, { command: block.command, args, env }),
    // Here a user's own setting in Hive can still replace one.
    ...(Object.keys(fixed).length > 0 && { env: mapValues(fixed, (text) => withName(manifest, text)) }),
  };
}

/** A stdio launch that reaches a remote server. A value in a header stays off the command line. */
export function bridgeBlock(manifest: Manifest, transport: "http" | "sse"): StdioBlock {
  const { url = "", headers = {} } = manifest[transport] ?? {};
  const bridge = bridgeCommand({ transport, url, headers: {} }, manifest.auth === "oauth");
  const headerArgs = Object.entries(headers).flatMap(([name, text]): (string | FilledArgument)[] => {
    const header = argument(manifest, `${name}:${text}`, "reference");
    return typeof header === "string" ? ["--header", header] : [{ flag: "--header", ...header }];
  });
  const args = [...bridge.args.map((arg) => argument(manifest, arg, "url")), ...headerArgs];
  return args.every((arg) => typeof arg === "string")
    ? { command: bridge.command, args }
    : launcherBlock(manifest, { command: bridge.command, args, env: {} });
}

/**
 * A block with no placeholder: defaults are filled in, and a variable or a header that needs the user's value is left
 * out. In an argument or a URL a blank stands for that value, and such a block is never the one that Hive runs.
 */
export function literalBlock(manifest: Manifest, transport: Transport, block: Block): Block {
  const launch = resolveLaunch(manifest, { transport });
  const blanked = withBlanks(manifest, transport);
  const { env: _env, headers: _headers, socket_template: _template, ...kept } = block;
  const { process } = launch;
  const literal: Block = { ...kept, ...(block.args && { args: blanked.process?.args }) };
  if (process && Object.keys(process.env).length > 0) literal.env = process.env;
  if (launch.transport === "unix") literal.socket_path = launch.socketPath;
  else if (launch.transport !== "stdio" && blanked.transport !== "stdio") {
    literal.url = blanked.url;
    if (Object.keys(launch.headers).length > 0) literal.headers = launch.headers;
  }
  return literal;
}

function withBlanks(manifest: Manifest, transport: Transport) {
  const blanks = (manifest.credentials ?? []).filter(isRequired).map(({ env_var }) => [env_var, blank(env_var)]);
  const inUrl = (value: string) => (blanks.some(([, text]) => text === value) ? value : encodeForUrl(value));
  return resolveLaunch(manifest, { transport, values: Object.fromEntries(blanks), inUrl });
}
