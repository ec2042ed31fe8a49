import { rmSync } from "node:fs";
import { layout } from "../../formats/layout.ts";
import { fieldsForHive } from "../servers/hive-launch.ts";
import { serversOf } from "../servers/servers.ts";
import { configuredIndex, indexAddress, writeConfig } from "../state/config.ts";
import { statePath } from "../state/home.ts";
import { changeInstalled } from "../state/installed.ts";
import { withLock } from "../state/lock.ts";
import { keepCachedIndex } from "./cache.ts";

/** Hive would run a namesake from the new index, so the servers of the old one first get a stored launch. */
export async function moveToIndex(given: string): Promise<void> {
  const address = indexAddress(given);
  if (address === configuredIndex()) return;
  await changeInstalled((entries) => {
    for (const server of serversOf(entries))
      if (server.held) Object.assign(server.entry, fieldsForHive(server, address));
  });
  await withLock(() => {
    keepCachedIndex(configuredIndex());
    for (const file of [layout.index, "last_fetched"]) rmSync(statePath("cache", file), { force: true });
    writeConfig({ index_url: address });
  });
}
