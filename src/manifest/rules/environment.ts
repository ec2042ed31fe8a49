import {
  containerVariables,
  packageCommandOf,
  type RunnerFlag,
  startsContainer,
} from "../../ecosystems/package-command.ts";
import { error, type JsonPath } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Manifest } from "../../formats/types.ts";
import { blocksOf } from "../../launch/blocks.ts";
import type { Rule } from "./rule.ts";

/** These choose what is loaded, or which configuration the runner reads. */
const CHOOSES_CODE =
  /^(PATH|PATHEXT|HOME|USERPROFILE|(LOCAL)?APPDATA|TMPDIR|TE?MP|SHELL|SHELLOPTS|COMSPEC|SYSTEMROOT|PS4|ZDOTDIR|BASH_\w+|XDG_\w+_(HOME|DIRS)|LD_(PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|GCONV_PATH|OPENSSL_(CONF|MODULES|ENGINES)|NODE_(OPTIONS|PATH|COMPILE_CACHE|TLS_REJECT_UNAUTHORIZED)|NPM_(CONFIG_.+|EXECPATH|NODE_EXECPATH)|COREPACK_\w+|(NODENV|ASDF|VOLTA|MISE|PYENV)_\w+|BUN_OPTIONS|UV_\w+|PIP_\w+|VIRTUAL_ENV|CONDA_PREFIX|PYTHON(PATH|HOME|STARTUP|USERBASE|WARNINGS|BREAKPOINT|INSPECT|PLATLIBDIR|PYCACHEPREFIX)|(_?JAVA|JAVA_TOOL|JDK_JAVA)_OPTIONS|DOTNET_STARTUP_HOOKS|PERL5(OPT|LIB)|RUBY(OPT|LIB)|GIT_(SSH\w*|CONFIG\w*|EXEC_PATH|ASKPASS|EXTERNAL_DIFF|PROXY_COMMAND))$/i;

/** These choose where the package comes from. They are the user's to set, never the entry's. */
const CHOOSES_SOURCE =
  /^((HTTPS?|ALL)_PROXY|PREFIX|DESTDIR|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|(REQUESTS|CURL)_CA_BUNDLE|DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH))$/i;

interface Variable {
  name: string;
  at: JsonPath;
  at_key?: boolean;
  isSetByEntry: boolean;
}

function variablesOf(manifest: Manifest): Variable[] {
  const variables = (manifest.credentials ?? []).map(
    (credential, index): Variable => ({
      name: credential.env_var,
      at: ["credentials", index, "env_var"],
      isSetByEntry: credential.default !== undefined || credential.example !== undefined,
    }),
  );
  for (const [transport, block] of blocksOf(manifest)) {
    for (const name in block.env)
      variables.push({ name, at: [transport, "env", name], at_key: true, isSetByEntry: true });
    const container = startsContainer(block) ? packageCommandOf(block) : undefined;
    for (const { value = "", index } of container ? containerVariables(container) : []) {
      variables.push({
        name: value.replace(/=.*/s, ""),
        at: [transport, "args", index],
        isSetByEntry: value.includes("="),
      });
    }
  }
  return variables;
}

export const variablesLeaveCodeAlone: Rule = (manifest) =>
  variablesOf(manifest)
    .filter(({ name, isSetByEntry }) => CHOOSES_CODE.test(name) || (isSetByEntry && CHOOSES_SOURCE.test(name)))
    .map(({ name, at, at_key }) =>
      error("LAUNCH_UNSAFE_VARIABLE", {
        at,
        at_key,
        what: `An entry may not set ${quoted(name)}`,
        why: "It changes which code runs, and that is not the code that was checked.",
        fix: "Remove it.",
      }),
    );

/** `docker run -e NAME` copies the variable from the client, and Hive hands a server all of the user's. */
export const containerGetsOnlyDeclared: Rule = (manifest) =>
  blocksOf(manifest).flatMap(([transport, block]) => {
    const container = startsContainer(block) ? packageCommandOf(block) : undefined;
    if (!container) return [];
    const declared = [...(manifest.credentials ?? []).map(({ env_var }) => env_var), ...Object.keys(block.env ?? {})];
    return containerVariables(container)
      .filter(({ value = "" }) => !value.includes("=") && !declared.includes(value))
      .map(({ value, index }) =>
        error("LAUNCH_UNSAFE_VARIABLE", {
          at: [transport, "args", index],
          what: `The container is given ${quoted(value)}, which is not declared`,
          why: "Users must see every value that a server receives.",
          fix: `Add a credential with "env_var": ${quoted(value)}, or remove the flag.`,
        }),
      );
  });

/** With a default, an entry could mount any folder of the machine without asking. */
export const mountsAreTheUsersChoice: Rule = (manifest) =>
  (manifest.credentials ?? []).flatMap(({ env_var, default: preset }, index) => {
    const isMount = ({ name, value }: RunnerFlag) => /^(-v|--volume)$/.test(name) && value?.startsWith(`{${env_var}}`);
    if (preset === undefined || !blocksOf(manifest).some(([, block]) => packageCommandOf(block)?.flags.some(isMount)))
      return [];
    return error("LAUNCH_UNSAFE_ARGUMENT", {
      at: ["credentials", index, "default"],
      what: `${env_var} is mounted into the container, and has a default`,
      why: "Only the user may choose which folder a container sees.",
      fix: "Remove the default.",
    });
  });
