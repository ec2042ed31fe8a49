import { ADAPTERS } from "../ecosystems/adapters.ts";
import { type Command, dateFlagOf, packageCommandOf } from "../ecosystems/package-command.ts";
import { blocksOf, type Launchable } from "./blocks.ts";

/**
 * A pinned command as Hive or a client runs it, with no hive-mcp to install the package.
 * An entry's own launch lacks these flags, since hive-mcp 0.1.0 would not find the package in it.
 */
export function standalone<Launch extends Partial<Command>>(launch: Launch): Launch {
  const command = packageCommandOf(launch);
  const adjust = command && dateFlagOf(command) && ADAPTERS[command.spec.ecosystem].standaloneFlags;
  if (!adjust || !launch.args) return launch;
  const { specIndex } = command;
  return { ...launch, args: [...adjust(launch.args.slice(0, specIndex)), ...launch.args.slice(specIndex)] };
}

export const withStandaloneLaunches = <Entry extends Launchable>(entry: Entry): Entry => ({
  ...entry,
  ...Object.fromEntries(blocksOf(entry).map(([transport, block]) => [transport, standalone(block)])),
});
