import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer, type Server } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { cors } from "hono/cors";
import { getMimeType } from "hono/utils/mime";
import { errorCode } from "../../formats/files.node.ts";
import { sitePaths } from "./paths.ts";

/** Serves a built site on the loopback address as GitHub Pages would: at the port asked for, or else at a free one. */
export async function serveSite(
  folder: string,
  { base, port, built }: { base: string; port: number; built?: Promise<unknown> },
): Promise<Server> {
  const app = new Hono().use(compress());
  // Registry clients send a preflight, which only these paths answer.
  app.use(`${base}${sitePaths.officialList}*`, cors({ allowMethods: ["GET", "OPTIONS"] }));
  app.get("*", async (context) => {
    await built;
    const { pathname, search } = new URL(context.req.url);
    if (base !== "/" && ["/", base].includes(pathname.replace(/\/?$/, "/")) && pathname !== base) {
      return context.redirect(base + search);
    }
    const path = pathname.startsWith(base) ? localPath(folder, pathname.slice(base.length)) : undefined;
    const isFolder = path && kindOf(path) === "folder";
    if (isFolder && !pathname.endsWith("/")) return context.redirect(`${pathname}/${search}`);
    const file = isFolder ? join(path, "index.html") : path;
    if (!file || kindOf(file) !== "file") return fileResponse(join(folder, "404.html"), 404);
    return fileResponse(file, 200, pathname.startsWith(base + sitePaths.officialList) ? "application/json" : undefined);
  });

  const server = createServer(getRequestListener(app.fetch));
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    if (errorCode(cause) !== "EADDRINUSE") throw cause;
    await once(server.listen(0, "127.0.0.1"), "listening");
  }
  return server;
}

/** `%2F` is decoded, since the official API has it in every name. Hono's `serveStatic` refuses it. */
function localPath(folder: string, encoded: string): string | undefined {
  try {
    const path = decodeURIComponent(encoded);
    return /^\/|(^|\/)\.\.|^\.|[\\\0]/.test(path) ? undefined : join(folder, path);
  } catch {
    return undefined;
  }
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}

function fileResponse(file: string, status: number, type = getMimeType(file) ?? "text/plain; charset=utf-8"): Response {
  const body = Readable.toWeb(createReadStream(file)) as ReadableStream;
  return new Response(body, { status, headers: { "content-type": type, "x-content-type-options": "nosniff" } });
}
