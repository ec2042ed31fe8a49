import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { guardedFetch, request } from "../../src/network/http.ts";
import { hostOf, isNamedHost, isPrivateAddress } from "../../src/network/private-address.ts";
import { PrivateAddressError, rootCause, UnreachableError } from "../../src/network/unreachable.ts";
import { listen } from "../support/loopback.ts";

async function serve(listener = (_, response) => response.end("hello")) {
  const seen = [];
  const server = await listen((incoming, response) => listener(incoming, response, seen.push(incoming.headers)));
  onTestFinished(server.close);
  return { ...server, seen, port: new URL(server.url).port, trusted: { privateHosts: [server.host] } };
}

describe("isPrivateAddress", () => {
  const addresses = (text) => text.split(" ");
  it.each([
    ...addresses("127.0.0.1 127.9.9.9 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 100.64.0.1"),
    ...addresses("198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 ff02::1"),
    ...addresses("::ffff:127.0.0.1 ::ffff:a00:1 ::7f00:1 64:ff9b::a00:1 2002:a00:1::"),
  ])("holds for %s", (address) => expect(isPrivateAddress(address)).toBe(true));

  it.each(addresses("8.8.8.8 172.32.0.1 100.128.0.1 ::ffff:8.8.8.8 2606:4700::1111"))(
    "does not hold for %s",
    (address) => expect(isPrivateAddress(address)).toBe(false),
  );
});

it.each([
  ["https://Mirror.corp/a", "mirror.CORP", true],
  ["https://mirror.corp:8443/", "mirror.corp", true],
  ["https://mirror.corp/", hostOf("https://mirror.corp/npm"), true],
  ["https://mirror.corp:8443/", hostOf("https://mirror.corp/npm"), false],
  ["https://a.mirror.corp/", "mirror.corp", false],
  ["https://mirror.corp@other.example/", "mirror.corp", false],
])("%s is named by %s: %s", (url, host, named) => expect(isNamedHost(new URL(url), [host])).toBe(named));

describe("the guard", () => {
  it.each(["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"])("sends nothing to %s", async (host) => {
    const { port, seen } = await serve();
    await expect(request(`http://${host}:${port}/`)).rejects.toThrow(PrivateAddressError);
    expect(seen).toEqual([]);
  });

  it("reaches a named host, and leaves no connection open to those who have not named it", async () => {
    const { url, trusted, seen } = await serve();
    expect(await request(url, trusted)).toMatchObject({ status: 200, text: "hello" });
    expect(await guardedFetch()(url).catch(rootCause)).toBeInstanceOf(PrivateAddressError);
    expect(seen).toHaveLength(1);
  });

  it("refuses a redirect from a named host to another private one", async () => {
    const inner = await serve();
    const outer = await serve((_, response) => response.writeHead(302, { location: inner.url }).end());
    await expect(request(outer.url, outer.trusted)).rejects.toThrow(PrivateAddressError);
    expect(inner.seen).toEqual([]);
  });

  it("does not carry a credential across a redirect to another origin", async () => {
    const inner = await serve();
    const outer = await serve((_, response) => response.writeHead(302, { location: inner.url }).end());
    await request(`http://ann:p%40ss@${outer.host}/`, { privateHosts: ["127.0.0.1"] });
    expect(outer.seen[0].authorization).toBe(`Basic ${btoa("ann:p@ss")}`);
    expect(inner.seen[0].authorization).toBeUndefined();
  });
});

describe("request", () => {
  it("tries again after a 503 and after a dropped connection", async () => {
    const { url, trusted } = await serve((_, response, count) => {
      if (count === 1) response.writeHead(503).end();
      else if (count === 2) response.destroy();
      else response.end("at last");
    });
    expect((await request(url, trusted)).text).toBe("at last");
  });

  it("gives up after three attempts", async () => {
    const { url, host, trusted, seen } = await serve((_, response) => response.writeHead(502).end());
    await expect(request(url, trusted)).rejects.toThrow(new UnreachableError(`${host} answered 502`));
    expect(seen).toHaveLength(3);
  });

  it("does not wait out a long Retry-After", async () => {
    const { url, trusted, seen } = await serve((_, response) =>
      response.writeHead(429, { "retry-after": "900" }).end(),
    );
    await expect(request(url, trusted)).rejects.toThrow("answered 429");
    expect(seen).toHaveLength(1);
  });

  it("ends a body that never ends", async () => {
    const { url, trusted } = await serve((_, response) => response.write("{"));
    await expect(request(url, { ...trusted, timeoutMs: 200, retries: 0 })).rejects.toThrow(
      "did not answer within 0.2 s",
    );
  });

  it("caps the size after decompression", async () => {
    const body = gzipSync(Buffer.alloc(5_000_000));
    const { url, trusted } = await serve((_, response) => response.setHeader("content-encoding", "gzip").end(body));
    await expect(request(url, { ...trusted, maxBytes: 100_000 })).rejects.toThrow("sent more than 100,000 bytes");
  });
});
