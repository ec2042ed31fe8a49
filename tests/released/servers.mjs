import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listen } from "../support/loopback.ts";

export function publishServer(npm, name, version) {
  const files = { "server.mjs": readFileSync(new URL("server.mjs", import.meta.url), "utf8") };
  npm.publish(`@example/${name}`, version, { files, bin: "server.mjs", repository: `github:example/${name}` });
}

export const serveFolder = (folder) =>
  listen((request, response) => {
    const file = join(folder, decodeURIComponent(new URL(request.url, "http://site").pathname));
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
