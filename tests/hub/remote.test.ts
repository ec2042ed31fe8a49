import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { json } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { tempFolder } from "../support/folders.ts";
import { listen } from "../support/loopback.ts";
import { lacks } from "../support/tools.ts";
import { homeWith, remote, stdioHub, tool } from "./support.ts";

/** A remote server. `refuses` can answer a request in its place. */
async function remoteServer(refuses = (_request, _response) => false) {
  const server = await listen(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method, params } = await json(request);
    if (method === "initialize") response.setHeader("set-cookie", ["replica=b; Path=/", "old=1; Max-Age=0"]);
    else if (refuses(request, response)) return;
    if (id === undefined) return response.writeHead(202).end();
    const result =
      method === "initialize"
        ? { ...params, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }
        : { tools: [tool("ping")], content: [{ type: "text", text: "pong" }] };
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  onTestFinished(server.close);
  return server;
}

test("a load balancer's cookie goes back to it", async () => {
  const { url } = await remoteServer(
    ({ headers }, response) => headers.cookie !== "replica=b" && response.writeHead(404).end(),
  );
  const hub = await stdioHub(homeWith([remote("a", `${url}/mcp`)]));
  expect(await hub.text("ping")).toBe("pong");
});

/** A proxy that takes every tunnel to this port on loopback. */
async function proxyTo(port) {
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    tunnels.push(url);
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    const server = connect(port, "127.0.0.1").on("error", () => client.destroy());
    client
      .on("error", () => server.destroy())
      .pipe(server)
      .pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  return { host: `127.0.0.1:${proxy.address().port}`, tunnels };
}

test.skipIf(lacks("openssl"))("HTTPS_PROXY carries TLS to a remote server, whose certificate is checked", async () => {
  const cwd = tempFolder();
  const subject = ["-subj", "/CN=server", "-addext", "subjectAltName=DNS:mcp.invalid"];
  await execa({ cwd })`openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem ${subject}`;
  const [key, cert] = ["key.pem", "cert.pem"].map((file) => readFileSync(join(cwd, file)));
  const port = Number(new URL((await remoteServer()).url).port);
  const tls = createTlsServer({ key, cert }, (client) =>
    pipeline(client, connect(port, "127.0.0.1"), client, () => {}),
  );
  await once(tls.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void tls.close());
  const { host, tunnels } = await proxyTo(tls.address().port);
  async function ping(env) {
    const server = { ...remote("a", "https://mcp.invalid/mcp"), known: { tools: [tool("ping")] } };
    return (await stdioHub(homeWith([server], { env: { HTTPS_PROXY: `http://${host}`, ...env } }))).text("ping");
  }
  expect(await ping({ NODE_EXTRA_CA_CERTS: join(cwd, "cert.pem") })).toBe("pong");
  expect(tunnels).toContain("mcp.invalid:443");
  expect(await ping({})).toMatch(/certificate/i);
});

test("a remote server is reached through the proxy, unless NO_PROXY names it or it is on loopback", async () => {
  const port = Number(new URL((await remoteServer()).url).port);
  const { tunnels, host: proxy } = await proxyTo(port);

  // 0.0.0.0 leads to this machine too, but the hub does not count it as loopback.
  async function usesProxy(host, env = {}) {
    tunnels.length = 0;
    const HTTP_PROXY = `http://${proxy}`;
    const hub = await stdioHub(homeWith([remote("a", `http://${host}:${port}/mcp`)], { env: { HTTP_PROXY, ...env } }));
    expect(await hub.text("ping")).toBe("pong");
    await hub.client.close();
    return tunnels.includes(`${host}:${port}`);
  }
  expect(await usesProxy("0.0.0.0")).toBe(true);
  expect(await usesProxy("0.0.0.0", { NO_PROXY: "0.0.0.0" })).toBe(false);
  expect(await usesProxy("127.0.0.1")).toBe(false);
});
