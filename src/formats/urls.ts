import type { Transport } from "./types.ts";

export const isLoopbackHost = (hostname: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** The transport that an address implies, where none is stated. */
export const transportOfUrl = (url = ""): Transport => (/\/sse\/?(\?|$)/.test(url) ? "sse" : "http");
