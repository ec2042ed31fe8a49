import type { Adapter } from "../adapter.ts";
import type { PackageSpec } from "../package-spec.ts";
import { ARCHIVE, DATE } from "../syntax.ts";

/** `uvx --from` runs any program on the path, and these would run code given in the arguments. */
const INTERPRETER =
  /^(python[\d.]*w?|pypy\d*|pip\d*|uvx?|node|npx|npm|(ba|z|da)?sh|cmd|pwsh|powershell|env|perl|ruby|curl|wget|git)(\.exe)?$/i;

/** The normalized name of PEP 503: `Foo_Bar` and `foo-bar` are one project. */
export const projectName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

const format = ({ name, version, extras = "" }: PackageSpec): string => name + extras + (version ? `==${version}` : "");

export const pypi: Adapter = {
  label: "PyPI",
  packageNoun: "a PyPI package",
  runtime: { id: "python", label: "Python" },
  osvName: "PyPI",
  serverJsonType: "pypi",
  pinnedBy: "version",
  versionOrder: "pep440",
  runsInContainer: false,
  spec: {
    pattern:
      /^(?<name>[A-Za-z0-9](?:[\w.-]*[A-Za-z0-9])?)(?<extras>\[[\w.,-]+\])?(?:(?:==|@)(?<version>\d[A-Za-z0-9.!+]*|latest))?$/,
    localFile: ARCHIVE,
    hint: "name or name==1.2.3",
    format,
    normalizeName: projectName,
  },
  runner: {
    command: "uvx",
    defaultFlags: [],
    switches: ["-q", "--quiet"],
    options: { "--from": /./, "--python": /^(>=)?3\.\d+(\.\d+)?$/, "--exclude-newer": DATE },
    aliases: { "-p": "--python", "-w": "--with", "-i": "--index-url" },
    dateFlag: "--exclude-newer",
    packageFlag: "--from",
    allowsProgram: (program) => /^\w[\w.-]*$/.test(program) && !INTERPRETER.test(program),
    settings: /^UV_(DEFAULT_INDEX|INDEX_URL|CACHE_DIR|NATIVE_TLS)$/,
    comesWith: { name: "uv", url: "https://docs.astral.sh/uv", programs: ["uv"] },
  },
  pinnedArgs({ spec, flags, executable }, pin) {
    const kept = flags
      .filter(({ name }) => name !== "--exclude-newer")
      .flatMap(({ name, value }) => (value === undefined ? [name] : [name, value]));
    const exact = format({ ...spec, version: pin.version });
    return [...kept, "--exclude-newer", pin.resolved_at, ...(executable ? ["--from", exact, executable] : [exact])];
  },
};
