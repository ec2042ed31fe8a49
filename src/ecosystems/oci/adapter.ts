import type { Adapter } from "../adapter.ts";
import type { RunnerFlag } from "../package-command.ts";

const VARIABLE = /^[A-Za-z_]\w*(=.*)?$/s;
const LOOPBACK_PORT = /^127\.0\.0\.1:(\{port\}|\d+):(\{port\}|\d+)$/;
const USERS_FOLDER = /^\{\w+\}:\/[\w./-]*(:r[ow])?$/;

/** The flags that pass a variable into a container, each as `NAME` or `NAME=value`. */
export const containerVariables = ({ flags }: { flags: RunnerFlag[] }): RunnerFlag[] =>
  flags.filter(({ name }) => name === "-e" || name === "--env");

/** A long flag stays one argument with its placeholder, so that both are left out when there is no value. */
function flagArgs({ name, value }: RunnerFlag): string[] {
  if (value === undefined) return [name];
  return name.startsWith("--") && /\{[A-Za-z_][\w.-]*\}/.test(value) ? [`${name}=${value}`] : [name, value];
}

export const oci: Adapter = {
  label: "Image",
  packageNoun: "a container image",
  runtime: { id: "docker", label: "Docker" },
  osvName: undefined,
  serverJsonType: "oci",
  pinnedBy: "digest",
  // Numbered tags, such as `1.2` and `v1.10`, sort as PyPI's versions do.
  versionOrder: "pep440",
  runsInContainer: true,
  spec: {
    pattern:
      /^(?<name>(?:[a-z0-9][a-z0-9.-]*(?::\d+)?\/)?[a-z0-9][a-z0-9._-]*(?:\/[a-z0-9][a-z0-9._-]*)*)(?::(?<version>\w[\w.-]{0,127}))?(?:@(?<digest>sha256:[0-9a-f]{64}))?$/,
    hint: "host/name, with :tag or @sha256:… if you like",
    format: ({ name, version, digest }) => `${name}${version ? `:${version}` : ""}${digest ? `@${digest}` : ""}`,
    normalizeName: (name) => name.replace(/^((index\.)?docker\.io\/)?(library\/)?/, ""),
  },
  runner: {
    command: "docker",
    subcommand: "run",
    defaultFlags: ["-i", "--rm"],
    switches: ["-i", "--interactive", "--rm", "--init", "--read-only"],
    options: {
      "-e": VARIABLE,
      "--env": VARIABLE,
      "-p": LOOPBACK_PORT,
      "--publish": LOOPBACK_PORT,
      "-v": USERS_FOLDER,
      "--volume": USERS_FOLDER,
      "--network": /^none$/,
      "--cap-drop": /^\w+$/,
    },
    aliases: { "--interactive": "-i" },
    optionsHint: "A port is published as 127.0.0.1:{port}:N, and a folder as {CREDENTIAL}:/path.",
    settings: /^DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY)$/,
    comesWith: { name: "Docker", url: "https://docs.docker.com/get-docker", programs: [] },
  },
  // A container sees only the variables that are named, so the entry's own are added.
  pinnedArgs(command, pin, { variables }) {
    const named = new Set(containerVariables(command).map(({ value }) => value?.split("=")[0]));
    const added = [...new Set(variables)].filter((name) => !named.has(name)).flatMap((name) => ["-e", name]);
    return ["run", ...command.flags.flatMap(flagArgs), ...added, `${pin.name}@${pin.digest}`];
  },
};
