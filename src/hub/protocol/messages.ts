import { withCommas } from "../../findings/text.ts";
import { reparseExactly, stringifyExactly } from "../../formats/exact-numbers.ts";
import { countKeys, isObject } from "../../formats/json-value.ts";
import { MEGABYTE } from "../../formats/limits.ts";

export type Id = string | number;
export type Params = { _meta?: Record<string, unknown>; [key: string]: unknown };
export type Result = Params;

const TEXT = Symbol("text");

/** Any JSON-RPC message. The hub reads only what routing needs, and leaves the rest to the two ends. */
export interface Message {
  jsonrpc: "2.0";
  id?: Id | null;
  method?: string;
  params?: Params;
  result?: Result;
  error?: { code: number; message: string; data?: unknown };
  [TEXT]?: string;
}

/** A message as JSON. The call log measures it and the transport sends it, so it is written once and must not change after. */
export function textOf(message: Message): string {
  message[TEXT] ??= stringifyExactly(message);
  return message[TEXT];
}

export const jsonOf = (answer: Message | Message[]): string =>
  Array.isArray(answer) ? `[${answer.map(textOf).join()}]` : textOf(answer);

export type Notify = (message: Message) => void;

export const RPC = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  refused: -32000,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedRevision: -32022,
  urlElicitationRequired: -32042,
};

/** The most that a client may send at once. */
export const MAX_REQUEST_BYTES = 16 * MEGABYTE;
export const TOO_LARGE = `A request may have ${withCommas(MAX_REQUEST_BYTES)} bytes at most`;

/** JSON of any depth can be parsed, but writing it again runs out of stack at a few thousand levels. */
const MAX_NESTING = 1000;
export const TOO_DEEP = `is nested more than ${withCommas(MAX_NESTING)} levels deep, which is the limit`;
/** A short `text` of the value cannot be, which spares walking it. */
export const isTooDeep = (value: unknown, text?: string): boolean =>
  !(text && text.length <= MAX_NESTING) && countKeys(value, MAX_NESTING) === undefined;

/** A client that has left this much unread gets no more progress, and its new requests wait. */
export const MAX_UNREAD_BYTES = MEGABYTE;

/** An error that reaches the client as it is. */
export class RpcError extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export const methodNotFound = (method: string): RpcError =>
  new RpcError(RPC.methodNotFound, `Method not found: ${method}`);

export const failure = (id: Id | null, { code, message, data }: NonNullable<Message["error"]>): Message => ({
  jsonrpc: "2.0",
  id,
  error: { code, message, data },
});

export const notification = (method: string, params?: Params): Message => ({ jsonrpc: "2.0", method, params });

export const isId = (value: unknown): value is Id => typeof value === "string" || typeof value === "number";

export function isMessage(value: unknown): value is Message {
  if (!isObject(value) || value.jsonrpc !== "2.0") return false;
  if (value.method === undefined) return "result" in value || "error" in value;
  const { method, id, params = {} } = value;
  return (
    typeof method === "string" && (id === undefined || isId(id)) && isObject(params) && isObject(params._meta ?? {})
  );
}

export const NOT_JSON = failure(null, { code: RPC.parseError, message: "The message is not JSON" });

/** Undefined for a text that is not JSON. */
export function parseMessage(text: string): unknown {
  try {
    const input = JSON.parse(text);
    if (input?.params?.arguments) input.params.arguments = (reparseExactly<Message>(text) ?? input).params.arguments;
    return input;
  } catch {
    return undefined;
  }
}
