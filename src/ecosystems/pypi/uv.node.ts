import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { callersVariables } from "../../process/environment.ts";
import { privateFolder, removeFolder } from "../../process/temp-folders.ts";
import { networkSettings, realProgram, runInstaller } from "../installer.node.ts";

/** Where uv gets packages and Pythons from. The sandbox gets no other setting of the user's. */
const SOURCE_SETTINGS =
  /^UV_(DEFAULT_INDEX|(EXTRA_)?INDEX(_\w+)?|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|HTTP_\w+|PYTHON_(DOWNLOADS|INSTALL_MIRROR))$/;

/** Runs uv. `subject` names the package in an error. */
export type Uv = (subject: string, args: string[]) => Promise<string>;

/** Gives `work` a uv that runs in `cwd`. */
export async function withUv<T>(cwd: string, sandbox: boolean | undefined, work: (uv: Uv) => Promise<T>): Promise<T> {
  const program = realProgram(process.platform === "win32" ? "uv.exe" : "uv");
  const network = networkSettings();
  const launch = (args: string[], env: Record<string, string>) => ({
    command: program,
    args: ["--quiet", ...args],
    cwd,
    env: { ...network.env, ...env, UV_NO_WRAP: "1" },
  });
  if (!sandbox) return work((subject, args) => runInstaller(subject, launch(args, callersVariables(/^(UV|XDG)_/))));

  const cache = privateFolder();
  const env = {
    ...callersVariables(SOURCE_SETTINGS),
    UV_CACHE_DIR: cache,
    UV_LINK_MODE: "copy",
    // A Python that uv downloads must still be there when the server runs.
    UV_PYTHON_INSTALL_DIR: join(cwd, "python"),
  };
  // conda's build of uv loads libraries from its prefix.
  const libraries = [join(dirname(program), "..", "lib")].filter((path) => existsSync(path));
  const box = {
    readOnly: [program, ...libraries, ...network.files],
    writable: [cwd, cache],
    network: "machine" as const,
  };
  try {
    return await work((subject, args) => runInstaller(subject, launch(args, env), box));
  } finally {
    removeFolder(cache);
  }
}
