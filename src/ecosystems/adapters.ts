import type { Adapter } from "./adapter.ts";
import { npm } from "./npm/adapter.ts";
import { oci } from "./oci/adapter.ts";
import type { Ecosystem } from "./package-spec.ts";
import { pypi } from "./pypi/adapter.ts";

/** By the key of a manifest's `install`. The schemas list the keys, so the compiler asks for a row for each. */
export const ADAPTERS: Record<Ecosystem, Adapter> = { npm, pip: pypi, docker: oci };

export const ECOSYSTEMS = Object.keys(ADAPTERS) as readonly Ecosystem[];

/** `init` has a flag for each of these. A container needs more than a name, so it is given as a whole command. */
export const INIT_ECOSYSTEMS = ECOSYSTEMS.filter((ecosystem) => !ADAPTERS[ecosystem].runsInContainer);

/** The ecosystem whose runner this program is. */
export const ecosystemOfRunner = (command: string | undefined): Ecosystem | undefined =>
  ECOSYSTEMS.find((ecosystem) => ADAPTERS[ecosystem].runner.command === command);

/** The adapter whose runner this program is. */
export const adapterOfRunner = (command: string | undefined): Adapter | undefined =>
  Object.values(ADAPTERS).find(({ runner }) => runner.command === command);

/** Where to get a program that comes with one of the runners: "uv (https://…)". */
export function softwareProviding(program: string): string | undefined {
  const software = Object.values(ADAPTERS)
    .map(({ runner }) => runner)
    .find(({ command, comesWith }) => command === program || comesWith.programs.includes(program))?.comesWith;
  return software && `${software.name} (${software.url})`;
}
