#!/usr/bin/env node
// Runs the bundled command with V8's code cache, which Node 20 offers only through `vm`. It halves the start time.
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

// Each command compiles other functions, so each has a cache of its own.
const [first = "", second = ""] = process.argv.includes("--help") ? [] : process.argv.slice(2);
const command = /^[a-z-]{1,16}$/.test(first) ? first : "help";
const subcommand = /^(registry|skill)$/.test(first) && /^[a-z]{1,16}$/.test(second) ? second : "";
const variant = command === "serve" && process.argv.includes("--agent") ? "agent" : subcommand;

/** A hub runs for days, in which V8 drops the code of its start, and may end by a kill. So it saves its cache early. */
const HUB_STARTED_MS = 1000;

/** The cache only saves time: an installation that cannot read or write it still works. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** Runs a bundle that `compile.ts` has made into a function, and gives its exports. */
function runBundle(name: string, cacheName: string): unknown {
  const bundle = join(__dirname, `${name}.cjs`);
  const cacheFile = join(__dirname, `${cacheName}-${process.version}.cache`);
  const cachedData = attempt(() => readFileSync(cacheFile));
  const script = new Script(readFileSync(bundle, "latin1"), { filename: bundle, cachedData });

  if (!cachedData || script.cachedDataRejected) {
    const save = (status: number) => {
      process.off("exit", save);
      // A run that failed early compiled too little to keep. Validation does all of its work whatever it finds.
      if (status > (command === "validate" ? 1 : 0)) return;
      attempt(() => {
        writeFileSync(`${cacheFile}.${process.pid}.cache`, script.createCachedData());
        renameSync(`${cacheFile}.${process.pid}.cache`, cacheFile);
      });
    };
    process.on("exit", save);
    if (command === "serve") setTimeout(save, HUB_STARTED_MS, 0).unref();
  }

  const loaded = { exports: {} };
  script.runInThisContext()(requireWithCache, loaded, bundle, __dirname);
  return loaded.exports;
}

let sdk: unknown;

/** Every command that starts a server loads the SDK. */
function requireWithCache(id: string): unknown {
  if (id !== "./mcp-client.cjs") return require(id);
  sdk ??= runBundle("mcp-client", "sdk");
  return sdk;
}

runBundle(/^(serve|validate)$/.test(command) ? command : "main", `${command}-${variant}`);
