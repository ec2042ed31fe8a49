import type { Recognized } from "../../clients/recognize.ts";
import { ADAPTERS } from "../../ecosystems/adapters.ts";
import { formatPackageSpec, packageIdentity } from "../../ecosystems/package-spec.ts";
import { redactTokens, redactValues } from "../../findings/tokens.ts";
import type { Launchable } from "../../launch/blocks.ts";
import { type PlainSecret, plainSecretsIn } from "../servers/plain-secrets.ts";
import { runsHub } from "../servers/runs-hub.ts";
import type { ConfiguredServer } from "./configs.ts";

/** All that is known of a configured server without a look-up. */
export interface AuditedServer extends ConfiguredServer, Pick<Recognized, "entry" | "pinned"> {
  /** The package that is run. For a remote server, that is the bridge, if it has one. */
  package?: Recognized["package"];
  /** A remote server's host. The rest of its address may hold a secret. */
  host?: string;
  /** What it is, in a few words that are safe to print. */
  runs: string;
  isHub: boolean;
  /** Whether the config takes the package from a registry of its own choice. */
  hasOwnRegistry: boolean;
  /** The same for two configs that run the same server. It may hold a secret. */
  identity: string;
  secrets: PlainSecret[];
}

/** A command may be a whole line, with arguments and variables, so this keeps only a program's name. */
function programOf(command: string): string {
  const [line = ""] = command.split(/\s+-/);
  const name = /^(\/|[a-z]:\\)/i.test(line) && !/[=@]|:\/\//.test(line) ? line.replace(/.*[/\\]/, "") : line;
  return /^(?:\S*[/\\])?([\w.-]+)(\s|$)/.exec(name.replace(/^(\w+=\S*\s+)+/, ""))?.[1] ?? "a program";
}

export function audited(server: ConfiguredServer, recognize: (server: Launchable) => Recognized): AuditedServer {
  const { manifest, written } = server.found;
  const { entry, url, pinned, specialFlags, env, ...recognized } = recognize(manifest);
  const secrets = plainSecretsIn(written);
  const values = secrets.map(({ value }) => value);
  const { command, args } = manifest[manifest.transport.default] ?? {};
  // After a flag that we do not know, a secret could be taken for the package's name.
  const spec = [recognized.package ?? recognized.bridge].find((one) => one && (entry || !values.includes(one.name)));
  const host = url && URL.canParse(url) ? new URL(url).host : undefined;
  const isHub = runsHub(manifest);

  function describe(): string {
    if (isHub) return "the hive-mcp hub";
    if (url) return host ? `remote: ${host}` : "remote";
    if (spec) return `${ADAPTERS[spec.ecosystem].label}: ${formatPackageSpec({ ...spec, digest: undefined })}`;
    return command ? `local: ${redactValues(programOf(command), values)}` : "a local socket";
  }

  const address = url?.replace(/[?#].*/, "");
  return {
    ...server,
    entry,
    package: spec,
    pinned: spec && pinned,
    host,
    runs: redactTokens(describe()),
    isHub,
    hasOwnRegistry: [...specialFlags, ...Object.keys(env)].some((name) => /registry$|index(.url)?$|^-i$/i.test(name)),
    identity:
      entry?.name ?? address ?? (spec ? packageIdentity(spec) : JSON.stringify([command, args, written.socket_path])),
    secrets,
  };
}
