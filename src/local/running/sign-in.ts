import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { about, error, type Finding, messageOf } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import type { InstalledServer } from "../servers/servers.ts";
import { readVersionedFile, writeVersionedFile } from "../state/private-files.ts";

const REQUEST_TIMEOUT_MS = 15_000;
const SIGN_IN_MS = 15 * 60_000;

type Challenge = Parameters<NonNullable<AuthProvider["onUnauthorized"]>>[0];

interface Grant {
  client?: Awaited<ReturnType<OAuthClientProvider["clientInformation"]>>;
  tokens?: Awaited<ReturnType<OAuthClientProvider["tokens"]>>;
}

export const grantFile = ({ folder }: InstalledServer): string => join(folder, "oauth.json");
const readGrant = (server: InstalledServer): Grant => readVersionedFile<Grant>(grantFile(server)) ?? {};

const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });

/** What the SDK's flow keeps during one sign-in or refresh. */
function flowFor(
  server: InstalledServer,
  redirectUrl: string,
  state: string,
  redirect: (url: URL) => void,
): OAuthClientProvider {
  const stored = readGrant(server);
  // A client is registered with one callback port, so each new sign-in registers anew.
  let grant = stored.tokens?.refresh_token ? stored : {};
  let verifier = "";
  let discovery: OAuthDiscoveryState | undefined;
  return {
    redirectUrl,
    clientMetadata: {
      client_name: "hive-mcp",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: "none",
    },
    state: () => state,
    clientInformation: () => grant.client,
    saveClientInformation(client) {
      grant.client = client;
    },
    tokens: () => grant.tokens,
    saveTokens(tokens) {
      grant.tokens = tokens;
      writeVersionedFile(grantFile(server), grant);
    },
    invalidateCredentials() {
      grant = {};
    },
    codeVerifier: () => verifier,
    saveCodeVerifier(made) {
      verifier = made;
    },
    discoveryState: () => discovery,
    saveDiscoveryState(found) {
      discovery = found;
    },
    redirectToAuthorization: redirect,
  };
}

/** A server's OAuth tokens: sends them, refreshes them, and when there are none, waits for the user's browser. */
export class SignIn implements AuthProvider {
  /** Where the user signs in, while a sign-in is pending. */
  url?: string;
  readonly #server: InstalledServer;
  readonly #signedIn: () => void;
  #callback?: Server;
  #authorizing?: Promise<void>;

  constructor(server: InstalledServer, signedIn: () => void = () => {}) {
    this.#server = server;
    this.#signedIn = signedIn;
  }

  async token(): Promise<string | undefined> {
    return readGrant(this.#server).tokens?.access_token;
  }

  /** A refresh token may work only once, so requests that are refused together share one refresh. */
  async onUnauthorized(challenge: Challenge): Promise<void> {
    if (!this.url) {
      this.#authorizing ??= this.#authorize(challenge).finally(() => {
        this.#authorizing = undefined;
        if (!this.url) this.abandon();
      });
      await this.#authorizing.catch((cause) => Promise.reject(new UnauthorizedError(messageOf(cause))));
    }
    if (this.url) throw new UnauthorizedError("The user has not signed in");
  }

  /** Tells the user where to sign in, while a sign-in is pending. */
  finding(): Finding | undefined {
    if (!this.url) return undefined;
    const problem = about(quoted(this.#server.name), "needs the user to sign in");
    const fix = `Open this in a browser on this machine, then call again: ${this.url}`;
    return error("MCP_AUTH_MISSING", { ...problem, why: "It uses OAuth.", fix });
  }

  abandon(): void {
    this.url = undefined;
    this.#callback?.close();
    this.#callback = undefined;
  }

  async #authorize({ response: refusal, serverUrl }: Challenge): Promise<void> {
    const callback = createServer().unref();
    this.#callback = callback;
    await once(callback.listen(0, "127.0.0.1"), "listening");
    setTimeout(() => this.#callback === callback && this.abandon(), SIGN_IN_MS).unref();
    const redirectUrl = `http://127.0.0.1:${(callback.address() as AddressInfo).port}/callback`;
    const state = randomUUID();
    const flow = flowFor(this.#server, redirectUrl, state, ({ href, protocol }) => {
      if (/^https?:$/.test(protocol)) this.url = href;
    });
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(refusal);
    const options = { serverUrl, resourceMetadataUrl, scope, fetchFn };

    callback.on("request", async (request, response) => {
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ""));
      const reply = (status: number, text: string) =>
        response.writeHead(status, { "content-type": "text/plain; charset=utf-8", connection: "close" }).end(text);
      if (query.get("state") !== state) return reply(400, "This is not the sign-in that hive-mcp began.");
      try {
        const authorizationCode = query.get("code");
        if (!authorizationCode) throw new Error(query.get("error") ?? "no code came back");
        await auth(flow, { ...options, authorizationCode, iss: query.get("iss") ?? undefined });
        this.abandon();
        this.#signedIn();
        reply(200, `You are signed in to ${this.#server.name}. You can close this tab.`);
      } catch (cause) {
        this.abandon();
        reply(400, `The sign-in failed (${messageOf(cause)}). Call the tool again for a new address.`);
      }
    });
    await auth(flow, options);
  }
}

/** For a command that cannot wait for a browser: undefined until the user has signed in through the hub. */
export const storedTokens = (server: InstalledServer): AuthProvider | undefined =>
  readGrant(server).tokens && new SignIn(server);
