import { rmSync } from "node:fs";
import { layout } from "../formats/layout.ts";
import { configuredIndex, indexAddress, writeConfig } from "./config.ts";
import { fieldsForHive } from "./hive-launch.ts";
import { statePath } from "./home.ts";
import { keepCachedIndex } from "./index-cache.ts";
import { withLock } from "./lock.ts";
import { toServer, withLatest } from "./servers.ts";
import { changeInstalled } from "./state.ts";

/** Hive would run a namesake from the new index, so the servers of the old one first get a stored launch. */
export async function moveToIndex(given: string): Promise<void> {
  const address = indexAddress(given);
  if (address === configuredIndex()) return;
  await changeInstalled((entries) => {
    for (const server of withLatest([...entries].map(([name, entry]) => toServer(name, entry))))
      if (server.held) Object.assign(server.entry, fieldsForHive(server, address));
  });
  await withLock(() => {
    keepCachedIndex(configuredIndex());
    for (const file of [layout.index, "last_fetched"]) rmSync(statePath("cache", file), { force: true });
    writeConfig({ index_url: address });
  });
}
