import { createHash, randomUUID } from "node:crypto";
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { listen } from "../support/loopback.ts";
import { listeningFixture } from "../support/servers/index.ts";
import { atEnd, eventually, homeWith, remote, stdioHub } from "./support.ts";

/** An authorization server that checks PKCE and rotates refresh tokens, in front of the fixture. */
async function protectedServer() {
  const inner = await listeningFixture();
  const clients = new Map();
  const codes = new Map();
  const state = { access: undefined, refresh: undefined, grants: [] };
  const server = await listen(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, server.url);
    const body = await text(request);
    const json = (value, status = 200) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (pathname === "/resource") return json({ resource: `${server.url}/mcp`, authorization_servers: [server.url] });
    if (pathname === "/.well-known/oauth-authorization-server") {
      return json({
        issuer: server.url,
        authorization_endpoint: `${server.url}/authorize`,
        token_endpoint: `${server.url}/token`,
        registration_endpoint: `${server.url}/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
      });
    }
    if (pathname === "/register") {
      const client = { ...JSON.parse(body), client_id: randomUUID() };
      clients.set(client.client_id, client);
      return json(client, 201);
    }
    if (pathname === "/authorize") {
      const back = query.get("redirect_uri");
      if (!clients.get(query.get("client_id"))?.redirect_uris.includes(back))
        return json({ error: "invalid_request" }, 400);
      const code = randomUUID();
      codes.set(code, query.get("code_challenge"));
      return response.writeHead(302, { location: `${back}?code=${code}&state=${query.get("state")}` }).end();
    }
    if (pathname === "/token") {
      const form = Object.fromEntries(new URLSearchParams(body));
      const isGood = form.code
        ? codes.get(form.code) === createHash("sha256").update(form.code_verifier).digest("base64url")
        : form.refresh_token === state.refresh;
      if (!isGood) return json({ error: "invalid_grant" }, 400);
      Object.assign(state, { access: randomUUID(), refresh: randomUUID() }).grants.push(form.grant_type);
      return json({ token_type: "Bearer", access_token: state.access, refresh_token: state.refresh });
    }
    if (!state.access || request.headers.authorization !== `Bearer ${state.access}`) {
      return response.writeHead(401, { "www-authenticate": `Bearer resource_metadata="${server.url}/resource"` }).end();
    }
    if (request.method !== "POST") return response.writeHead(405).end();
    const answer = await fetch(inner.url, { method: "POST", body });
    response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text());
  });
  atEnd(server.close);
  atEnd(inner.stop);
  return { url: `${server.url}/mcp`, state };
}

const addressIn = (failure) => new URL(/http:\/\/127\.0\.0\.1:\d+\/authorize\S+/.exec(failure)[0]);

test("the user signs in once, tokens are refreshed and kept private, and a revoked grant asks again", async () => {
  const { url, state } = await protectedServer();
  const home = homeWith([remote("docs", url, { auth: "oauth" })]);
  const hub = await stdioHub(home);
  await eventually(async () => expect(await hub.names()).toEqual(["sign_in_docs"]));
  const address = addressIn(await hub.text("sign_in_docs"));
  expect((await fetch(`${address.searchParams.get("redirect_uri")}?code=x&state=other`)).status).toBe(400);
  expect(await (await fetch(address)).text()).toContain("You are signed in to docs");
  await eventually(async () => expect(await hub.names()).toEqual(["echo"]));
  expect(await hub.text("echo", { text: "in" })).toBe("in");

  state.access = undefined;
  expect(await hub.text("echo", { text: "refreshed" })).toBe("refreshed");
  const next = await stdioHub(home);
  expect(await next.text("echo", { text: "remembered" })).toBe("remembered");
  expect(state.grants).toEqual(["authorization_code", "refresh_token"]);
  const [folder] = readdirSync(join(home.state, "servers"));
  expect(statSync(join(home.state, "servers", folder, "oauth.json")).mode & 0o777).toBe(0o600);
  expect(JSON.stringify([hub.log(), next.log()])).not.toContain(state.access);

  Object.assign(state, { access: undefined, refresh: undefined });
  const failure = await next.text("echo", { text: "revoked" });
  expect(failure).toMatch(/MCP_AUTH_MISSING\s+"docs" \(http\) needs the user to sign in/);
  expect((await fetch(addressIn(failure))).status).toBe(200);
  expect(await next.text("echo", { text: "again" })).toBe("again");
});

test("a server that wants a plain token says which command gives it one", async () => {
  const far = await listeningFixture({ token: "right-token" });
  atEnd(far.stop);
  const home = homeWith([
    { ...remote("far", far.url), known: { tools: [{ name: "echo", inputSchema: { type: "object" } }] } },
  ]);
  const hub = await stdioHub(home);
  expect(await hub.text("echo")).toMatch(/MCP_AUTH_MISSING[\s\S]*hive-mcp config far --header/);
  await home.run(["config", "far", "--header", "Authorization: Bearer right-token", "--no-check"]);
  await eventually(async () => expect(await hub.text("echo", { text: "in" })).toBe("in"));
});
