import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { writeJsonFile } from "../../src/formats/files.node.ts";
import { layout } from "../../src/formats/layout.ts";
import { packageRoot } from "../../src/formats/package-root.node.ts";
import { hiveMcp, measureOnce, type Suite } from "../measure.ts";

const RECORDS = 20_000;
const PAGE_SIZE = 100;
const WORDS = ["weather", "notes", "search", "database", "calendar", "payments", "files", "tickets"];

/** Names of nearly one length, since those are the ones that a look-alike check must compare. One in ten is a typo. */
function nameOf(number: number): string {
  if (number % 10 === 9) return `${nameOf(number - 1)}s`;
  return `${WORDS[number % WORDS.length]}-${createHash("sha256").update(String(number)).digest("hex").slice(0, 8)}`;
}

function recordOf(number: number) {
  const name = nameOf(number);
  const secret = { description: "The key from the account's settings page", isRequired: true, isSecret: true };
  const remotes = [
    { type: "streamable-http", url: `https://${name}.example.com/mcp`, headers: [{ name: "X-Key", ...secret }] },
  ];
  const packages = [
    {
      registryType: number % 4 === 1 ? "pypi" : "npm",
      identifier: `${name}-mcp`,
      version: "1.2.3",
      transport: { type: "stdio" },
      packageArguments: [{ type: "named", name: "--region", default: "eu", description: "Where the data is kept" }],
      environmentVariables: [{ name: "SERVICE_API_KEY", ...secret }],
    },
  ];
  const server = {
    name: `com.example.${name}/${name}`,
    description: `Lets an agent search, read and change what is kept in ${name}.`,
    version: "1.2.3",
    repository: { url: `https://github.com/example/${name}`, source: "github" },
    ...(number % 4 === 0 ? { remotes } : { packages }),
  };
  const facts = { status: "active", publishedAt: "2026-01-01T00:00:00Z", isLatest: true };
  return { server, _meta: { "io.modelcontextprotocol.registry/official": facts } };
}

/** Sends the page that the cursor names. It is a process of its own, because the measuring blocks this one. */
const SOURCE = `const server = require("node:http").createServer((request, response) => {
  const page = Number(new URL(request.url, "http://source").searchParams.get("cursor"));
  require("node:fs").createReadStream(page + ".json").pipe(response);
}).listen(0, "127.0.0.1", () => console.log(String(server.address().port)));`;

/** Screens an invented listing against this registry's entries. `--limit 0` looks up no package and starts nothing. */
export const run: Suite = async function* (scratch) {
  const pages = RECORDS / PAGE_SIZE;
  for (let page = 0; page < pages; page++) {
    const servers = Array.from({ length: PAGE_SIZE }, (_, place) => recordOf(page * PAGE_SIZE + place));
    writeJsonFile(join(scratch, `${page}.json`), {
      servers,
      metadata: page + 1 < pages && { nextCursor: `${page + 1}` },
    });
  }
  for (const path of [layout.servers, layout.taxonomy])
    cpSync(join(packageRoot, path), join(scratch, path), { recursive: true });

  const source = spawn(process.execPath, ["-e", SOURCE], { cwd: scratch });
  try {
    const from = `http://127.0.0.1:${Number(await once(source.stdout, "data"))}`;
    const { milliseconds, peakMegabytes } = measureOnce(
      hiveMcp(["registry", "intake", "--from", from, "--limit", "0"], { cwd: scratch }),
    );
    yield { name: "Screen a listing of 20,000 records", ours: milliseconds, unit: "ms", goal: { atMost: 30_000 } };
    yield { name: "Its peak memory", ours: peakMegabytes, unit: "MB", goal: { atMost: 500 } };
  } finally {
    source.kill();
  }
};
