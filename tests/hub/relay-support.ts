import { resolve } from "node:path";
import { manifestOf } from "../support/registry.ts";

const SERVER = resolve("tests/hub/asking-server.mjs");

const TOOLS = ["ask", "withdraw", "release", "visit", "log", "job", "info"];

export const LEGACY = "SDK 2.x legacy";
export const MODERN = "SDK 2.x modern";
export const CAPABLE = { elicitation: { form: {}, url: {} }, sampling: {}, roots: { listChanged: true } };

/** `asking-server.mjs` as the user's own server. */
export const asking = (era, { name = "asker", args = [], ...fields } = {}) => ({
  manifest: manifestOf(name, {
    install: undefined,
    stdio: { command: "node", args: [SERVER, era, ...args] },
    ...fields,
  }),
  known: { tools: TOOLS.map((name) => ({ name, inputSchema: { type: "object" } })) },
});

export const form = (message = "Who?") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties: { name: { type: "string" } } } },
});
export const sampling = {
  method: "sampling/createMessage",
  params: { messages: [{ role: "user", content: { type: "text", text: "Hello" } }], maxTokens: 5 },
};
export const roots = { method: "roots/list", params: {} };

/** Makes a connected client answer as `name`, once `before` has settled. `asked` has each question but those for roots. */
export function answering(agent, name, before = async (_signal) => {}) {
  const asked = [];
  const answer = (result) => async (request, context) => {
    asked.push(request.params);
    await before(context.mcpReq.signal);
    return request.params.mode === "url" ? { action: "accept" } : result;
  };
  agent.client.setRequestHandler("elicitation/create", answer({ action: "accept", content: { name } }));
  agent.client.setRequestHandler(
    "sampling/createMessage",
    answer({ role: "assistant", model: "test", content: { type: "text", text: name } }),
  );
  agent.client.setRequestHandler("roots/list", () => ({ roots: [{ uri: `file:///${name}` }] }));
  return { ...agent, asked };
}
