import { type LookupAddress, lookup } from "node:dns";
import { existsSync, readFileSync } from "node:fs";
import type { LookupFunction } from "node:net";
import { createSecureContext } from "node:tls";
import { getAgent } from "@npmcli/agent";
import type registryFetch from "npm-registry-fetch";
import type { NpmConfig } from "../config.node.ts";

export const DOWNLOADS_AT_ONCE = 32;

const waiting = new Map<string, Parameters<LookupFunction>[2][]>();

/** A resolver may drop some of a burst of questions, which costs five seconds. So connections share one look-up. */
const sharedLookup: LookupFunction = (host, options, callback) => {
  const callbacks = waiting.get(host);
  if (callbacks) return void callbacks.push(callback);
  waiting.set(host, [callback]);
  lookup(host, options, (failure, address: string | LookupAddress[], family) => {
    const answered = waiting.get(host) ?? [];
    waiting.delete(host);
    for (const answer of answered) answer(failure, address, family);
  });
};

/** npm's settings, under the names that its own HTTP client has for them. */
export function fetchOptions(settings: NpmConfig): registryFetch.Options {
  const { cafile, noproxy } = settings;
  // Like npm, this ignores a `cafile` that does not exist.
  const ca = cafile && existsSync(String(cafile)) ? readFileSync(String(cafile), "utf8") : (settings.ca as string);
  // Each connection would parse all of `ca` again, which takes longer than the downloads. A shared context has no
  // room for a registry's own client certificate.
  const hasClientCertificate = Object.keys(settings).some((key) => key.endsWith(":certfile"));
  const connection = {
    ...(ca && !hasClientCertificate ? { secureContext: createSecureContext({ ca }) } : { ca }),
    rejectUnauthorized: settings["strict-ssl"] !== false,
    proxy: settings["https-proxy"] || settings.proxy,
    noProxy: [noproxy].flat().join(",") || undefined,
    maxSockets: DOWNLOADS_AT_ONCE,
    timeout: 120_000,
    dns: { lookup: sharedLookup },
  };
  return {
    ...settings,
    ca: undefined,
    agent: (url: URL) => getAgent(url, connection),
    timeout: connection.timeout,
    retry: { retries: Number(settings["fetch-retries"] ?? 2), minTimeout: 1000, maxTimeout: 5000 },
  } as unknown as registryFetch.Options;
}
