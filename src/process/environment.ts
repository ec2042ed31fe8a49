const EVERYWHERE = /^(PATH|HOME|USER|LOGNAME|SHELL|TERM|LANG|LC_ALL|TZ|TMPDIR)$/i;
const WINDOWS =
  /^(APPDATA|LOCALAPPDATA|COMSPEC|HOMEDRIVE|HOMEPATH|PATHEXT|PROCESSOR_ARCHITECTURE|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|TEMP|TMP|USERNAME|USERPROFILE)$/i;

/** The proxy and certificate settings that a program needs on a company's network. */
export const NETWORK_SETTINGS = /^(NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR)|REQUESTS_CA_BUNDLE|(HTTPS?|ALL|NO)_PROXY)$/i;

const URL_WITH_PASSWORD = /[^/@]@/;

/** The caller's variables whose names fit one of the patterns. */
export function callersVariables(...patterns: RegExp[]): Record<string, string> {
  const wanted = Object.keys(process.env).filter((name) => patterns.some((pattern) => pattern.test(name)));
  // Windows spells it `Path`, and a launch that sets `PATH` must replace it.
  return Object.fromEntries(wanted.map((name) => [name === "Path" ? "PATH" : name, process.env[name] ?? ""]));
}

/** The few variables that any server may see. `runnerSettings` adds those that a runner such as npx needs. */
export function safeEnvironment(runnerSettings = /^$/): Record<string, string> {
  const settings = Object.entries(callersVariables(NETWORK_SETTINGS, runnerSettings));
  return {
    ...callersVariables(EVERYWHERE, ...(process.platform === "win32" ? [WINDOWS] : [])),
    ...Object.fromEntries(settings.filter(([, value]) => !URL_WITH_PASSWORD.test(value))),
  };
}
