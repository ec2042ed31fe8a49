import { readdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { execa } from "execa";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { Staging } from "./output.ts";

/** Astro, in a process of its own. It compiles the pages at once, and renders them when their data is there. */
export interface Renderer {
  dataIsWritten(): Promise<void>;
  /** Moves the pages into the site, and gives their paths. */
  finish(): Promise<string[]>;
  stop(): Promise<void>;
}

/** Nearly all that a page allocates dies with it, and more room for that means fewer collections. */
const ROOMY_HEAP = ["--max-semi-space-size=64", "--initial-old-space-size=512"];
/** Most of Astro's code, and its compiler in WebAssembly, has done its work before a thorough optimiser would finish. */
const QUICK_COMPILERS = ["--liftoff-only", "--no-turbo-inlining"];
const CONFIG = "astro.config.mjs";
const URL_SYNTAX = /[#?%]/;
const INHERITED = ["PATH", "HOME", "USERPROFILE", "APPDATA", "SYSTEMROOT", "TMPDIR", "TEMP"];

/** `builder` is the folder that has Astro and the site's sources. */
export function startRenderer(builder: string, { work, site }: Staging, siteUrl: string): Renderer {
  const require = createRequire(join(builder, "package.json"));
  const astro = dirname(require.resolve("astro/package.json"));
  const config = pathToFileURL(join(builder, CONFIG));
  const pages = join(work, "pages");
  // The scratch folder is Astro's root, so builds share no cache and write nothing into an installed package.
  symlinkSync(dirname(astro), join(work, "node_modules"), "junction");
  writeFileSync(join(work, CONFIG), `export { default } from ${JSON.stringify(config.href)};\n`);

  const program = join(astro, require("astro/package.json").bin.astro);
  // Named, so that if a killed build's folder is cleared while Astro starts, Astro fails and does not make it again.
  const args = ["build", "--config", CONFIG, "--outDir", pages, "--silent"];
  const child = execa(process.execPath, [...ROOMY_HEAP, ...QUICK_COMPILERS, program, ...args], {
    cwd: work,
    // Astro lets any variable, such as BASE_URL or SITE, override its own.
    extendEnv: false,
    env: {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      SITE_URL: siteUrl,
      SITE_DATA: site,
      ASTRO_TELEMETRY_DISABLED: "1",
      NO_COLOR: "1",
    },
    stdin: "ignore",
    stdout: "ignore",
    ipc: true,
    reject: false,
  });
  return {
    // If Astro has already failed, `finish` says why.
    dataIsWritten: () => child.sendMessage("written").catch(() => undefined),
    async finish() {
      const { failed, stderr, shortMessage, ipcOutput } = await child;
      if (failed) throw renderingFailed(builder, stderr || shortMessage);
      for (const name of readdirSync(pages)) renameSync(join(pages, name), join(site, name));
      return ipcOutput[0] as string[];
    },
    async stop() {
      child.kill();
      await child;
    },
  };
}

const renderingFailed = (builder: string, detail: string | undefined): FindingError =>
  new FindingError(
    error("BUILD_FAILED", {
      what: "The pages could not be rendered",
      why: "Nothing was published, and the last build is as it was.",
      fix: URL_SYNTAX.test(builder)
        ? `Move ${quoted(builder)} to a path with no "#", "?" or "%": Astro reads its sources' paths as URLs.`
        : "Check the free disk space and memory. If that is not the cause, report it with this output.",
      detail,
    }),
  );
