// Installs the programs that the tests drive, or says how to get them. In CI, no test is skipped for want of one.
import { delimiter, resolve } from "node:path";
import { execa } from "execa";

/** `vitest.config.ts` puts this prefix on the path. */
const CONDA_PREFIX = resolve(".cache/tools");

/** The MCP conformance suite needs Node 24. It is kept off the path, so that everything else runs on the user's Node. */
const NODE_24_PREFIX = resolve(".cache/node24");

/** Each program, with the package that has it. */
const FROM_DEBIAN = {
  chromium: "chromium",
  bwrap: "bubblewrap",
  "docker-registry": "docker-registry",
  "dbus-daemon": "dbus-daemon",
  "dbus-send": "dbus-bin",
  "gnome-keyring-daemon": "gnome-keyring",
  "secret-tool": "libsecret-tools",
  ip: "iproute2",
  time: "time",
  pgrep: "procps",
  tmux: "tmux",
  python3: "python3",
};
const FROM_CONDA = { uv: "uv", actionlint: "actionlint", zizmor: "zizmor" };

/** Outside CI, the tests of any other program are left out when it is absent. */
const ESSENTIAL = ["chromium", "bubblewrap"];

const env = { PATH: `${process.env.PATH}${delimiter}${CONDA_PREFIX}/bin`, DEBIAN_FRONTEND: "noninteractive" };
const run = execa({ env, reject: false, stdio: ["ignore", 2, 2] });
const has = async (program: string) => !(await execa("which", [program], { env, reject: false })).failed;

async function missing(programs: Record<string, string>): Promise<string[]> {
  const found = await Promise.all(Object.keys(programs).map(has));
  return Object.values(programs).filter((_, index) => !found[index]);
}

async function aptInstall(packages: string[]): Promise<void> {
  const apt = process.getuid?.() === 0 ? ["env"] : ["sudo", "--non-interactive"];
  await run`${apt} apt-get update -qq`;
  await run`${apt} apt-get install -y -qq --no-install-recommends ${packages}`;
}

const fromDebian = await missing(FROM_DEBIAN);
if (fromDebian.length > 0 && (await has("apt-get"))) await aptInstall(fromDebian);

if ((await missing(FROM_CONDA)).length > 0 && (await has("micromamba"))) {
  await run`micromamba create --yes --quiet --prefix ${CONDA_PREFIX} --channel conda-forge ${Object.values(FROM_CONDA)}`;
}

const node24 = Number.parseInt(process.versions.node, 10) < 24 ? { [`${NODE_24_PREFIX}/bin/node`]: "nodejs=24" } : {};
if ((await missing(node24)).length > 0 && (await has("micromamba"))) {
  await run`micromamba create --yes --quiet --prefix ${NODE_24_PREFIX} --channel conda-forge ${Object.values(node24)}`;
}

const advice = [
  [await missing(FROM_DEBIAN), "sudo apt-get install"],
  [await missing(FROM_CONDA), `micromamba create --prefix ${CONDA_PREFIX} --channel conda-forge`],
  [await missing(node24), `micromamba create --prefix ${NODE_24_PREFIX} --channel conda-forge`],
] as const;
for (const [packages, command] of advice) {
  if (packages.length === 0) continue;
  console.error(`The tests need ${packages.join(", ")}. To install:\n  ${command} ${packages.join(" ")}`);
  if (process.env.CI || packages.some((name) => ESSENTIAL.includes(name))) process.exitCode = 1;
}
