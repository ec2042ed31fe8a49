import { rmSync } from "node:fs";
import { layout } from "../../formats/layout.ts";
import { isFromRegistry } from "../servers/servers.ts";
import { changeStore } from "../servers/store.ts";
import { configuredIndex, indexAddress, writeConfig } from "../state/config.ts";
import { statePath } from "../state/home.ts";
import { withLock } from "../state/lock.ts";
import { keepCachedIndex } from "./cache.ts";

/** The new index may have other entries with the same names, and Hive would run those. So each server first gets a stored launch. */
export async function moveToIndex(given: string): Promise<void> {
  const address = indexAddress(given);
  if (address === configuredIndex()) return;
  await changeStore((store) => {
    for (const server of store.servers().filter(isFromRegistry)) store.save(server, address);
  });
  await withLock(() => {
    keepCachedIndex(configuredIndex());
    for (const file of [layout.index, "last_fetched"]) rmSync(statePath("cache", file), { force: true });
    writeConfig({ index_url: address });
  });
}
