import * as z from "zod/mini";
import type { HttpOptions, Reply } from "./http.ts";
import { hostOf } from "./private-address.ts";
import { UnreachableError } from "./unreachable.ts";

export interface ServiceOptions extends HttpOptions {
  /** Where the services' addresses and npm's and uv's settings are read. The default is this process's. */
  env?: NodeJS.ProcessEnv;
}

/** The options for a request to an address that the operator has configured, which may well be a private one. */
export function trusting(address: string, { privateHosts = [], timeoutMs, retries }: HttpOptions): HttpOptions {
  if (!URL.canParse(address)) throw new UnreachableError("the service's configured address is not a URL");
  return { timeoutMs, retries, privateHosts: [...privateHosts, hostOf(address)] };
}

export const unexpected = ({ url, status }: Reply): UnreachableError =>
  new UnreachableError(`${new URL(url).host} answered ${status === 200 ? "in an unknown format" : status}`);

/** The body of a 200 in the given shape. Anything else, such as a proxy's sign-in page, is an outage. */
export function jsonOf<T>(reply: Reply, shape: z.ZodMiniType<T>): T {
  if (reply.status !== 200) throw unexpected(reply);
  try {
    return shape.parse(JSON.parse(reply.text));
  } catch {
    throw unexpected(reply);
  }
}

export const below = (base: string, path: string): string => `${base.replace(/\/+$/, "")}/${path}`;

/** An optional string. A value that is empty or has another type is read as undefined. */
export const looseText = z.catch(z.optional(z.string().check(z.trim(), z.minLength(1))), undefined);
