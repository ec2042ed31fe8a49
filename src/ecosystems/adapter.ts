import type { PinnedPackage } from "../formats/types.ts";
import type { PackageCommand } from "./package-command.ts";
import type { PackageSpec } from "./package-spec.ts";

/** What is particular to one ecosystem and needs no I/O, so that the browser can use it too. */
export interface Adapter {
  /** The name that people know it by: "PyPI". */
  label: string;
  /** One of its packages, in a sentence: "a PyPI package". */
  packageNoun: string;
  /** What its servers run on, for the site's and the search's filter. */
  runtime: { id: string; label: string };
  /** Its name in OSV. Undefined when OSV has no advisories for it. */
  osvName: string | undefined;
  /** Its `registryType` in the official registry's server.json. */
  serverJsonType: string;
  /**
   * `version`: a release is a version, and a lock or a date fixes its dependencies.
   * `digest`: a version is a tag that can move, and one digest covers everything that runs.
   */
  pinnedBy: "version" | "digest";
  /** The rules by which its versions are ordered. */
  versionOrder: "semver" | "pep440";
  /** A container sees only the variables, ports and folders that the runner's flags pass to it. */
  runsInContainer: boolean;
  spec: SpecSyntax;
  runner: Runner;
  /** The runner's arguments, up to the server's own, that run exactly the recorded release. */
  pinnedArgs(command: PackageCommand, pin: PinnedPackage, entry: EntryNeeds): string[];
  /** The flags of a pinned command, changed so that the runner finds a new release by itself and still starts offline. */
  standaloneFlags?(flags: string[]): string[];
}

/** How a package and its version are written. */
interface SpecSyntax {
  /** Has the named group `name`, and may have `version`, `extras` and `digest`. */
  pattern: RegExp;
  /** The runner takes a name that matches this for a local file. */
  localFile?: RegExp;
  /** The accepted forms, for an error message. */
  hint: string;
  format(spec: PackageSpec): string;
  /** The same text for every spelling of one package's name. */
  normalizeName(name: string): string;
}

/** The program that fetches a package and runs it, such as npx. */
export interface Runner {
  command: string;
  subcommand?: string;
  /** The flags that a new entry starts with. */
  defaultFlags: string[];
  /** The allowed flags that take no value. */
  switches: string[];
  /** The allowed flags that take a value, each with the values that it may take. */
  options: Record<string, RegExp>;
  /** Other spellings of its flags, which `init --from` replaces. */
  aliases: Record<string, string>;
  /** More help on the options' values, for an error message. */
  optionsHint?: string;
  /** The option that leaves out dependencies published after a date. */
  dateFlag?: string;
  /** Whether it ignores that date, with no warning, when the package registry serves no publication times. */
  ignoresDateWithoutTimes?: boolean;
  /** The option that names the package when the program has another name. */
  packageFlag?: string;
  /** Needed when the runner could also start a program that is not the package's. */
  allowsProgram?(program: string): boolean;
  /** The user's variables that tell it where to get packages. */
  settings: RegExp;
  /** Set when it is a batch file on Windows: the script that it runs, relative to the folder of node.exe. */
  windowsScript?: string;
  /** The software that it comes with, and the other programs of that software. */
  comesWith: { name: string; url: string; programs: string[] };
}

interface EntryNeeds {
  /** `probe.install_scripts`. */
  runsScripts?: boolean;
  /** The names of the variables that the server must receive. */
  variables: string[];
}
