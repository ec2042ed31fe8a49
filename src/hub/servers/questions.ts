// What the hub changes in a server's questions and in a client's answers.
import { isObject, mapValues } from "../../formats/json-value.ts";
import type { Question } from "../peers/peer.ts";
import { META } from "../protocol/eras.ts";
import { type Params, type Result, RPC, RpcError } from "../protocol/messages.ts";

/** A client shows the hub's name for all of its servers, so each message says which one it is from. */
export const fromServer = (server: string, params: Params = {}): Params => ({
  ...params,
  _meta: { ...params._meta, [META.server]: server },
});

/** A person reads an elicitation's message, so the name is in that too. A prompt for a model stays as it is. */
const elicitationFrom = (server: string, params?: Params): Params =>
  fromServer(server, { ...params, message: `[${server}] ${params?.message ?? ""}` });

export const questionFrom = (server: string, { method, params }: Question): Question => ({
  method,
  params: method === "elicitation/create" ? elicitationFrom(server, params) : fromServer(server, params),
});

export function resultFrom(server: string, result: Result): Result {
  if (!isObject(result.inputRequests)) return result;
  const named = (question: Question) => (isObject(question) ? questionFrom(server, question) : question);
  return { ...result, inputRequests: mapValues(result.inputRequests as Record<string, Question>, named) };
}

export function failureFrom(server: string, cause: unknown): unknown {
  if (!(cause instanceof RpcError) || cause.code !== RPC.urlElicitationRequired) return cause;
  const { code, message, data } = cause;
  if (!isObject(data) || !Array.isArray(data.elicitations)) return cause;
  return new RpcError(code, message, {
    ...data,
    elicitations: data.elicitations.map((params) => elicitationFrom(server, params)),
  });
}

export const withoutRoots = <Capabilities extends object>(capabilities: Capabilities) => {
  const { roots: _hidden, ...others } = capabilities as Capabilities & { roots?: unknown };
  return others;
};

/** A modern server can ask for roots though it was not offered them, and the client would answer. */
export function withoutAnsweredRoots(params: Params): Params {
  if (!isObject(params.inputResponses)) return params;
  const emptied = (answer: unknown) => (isObject(answer) && "roots" in answer ? { roots: [] } : answer);
  return { ...params, inputResponses: mapValues(params.inputResponses, emptied) };
}
