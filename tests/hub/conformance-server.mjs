// Has what the scenarios of the MCP conformance suite call, in both protocol eras: `conformance-server.mjs [--http]`.
// A question is written once, as a result. For an older client, the SDK sends it as a request.
import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { serve } from "@hono/node-server";
import {
  CLIENT_CAPABILITIES_META_KEY,
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  localhostAllowedHostnames,
  MissingRequiredClientCapabilityError,
  ProtocolError,
  ResourceNotFoundError,
  Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
const words = (text) => ({ type: "text", text });
const image = { type: "image", data: PIXEL, mimeType: "image/png" };
const embedded = (uri) => ({ type: "resource", resource: { uri, mimeType: "text/plain", text: "Embedded." } });
const says = (text) => ({ content: [words(text)] });
const fromUser = (...contents) => ({ messages: contents.map((content) => ({ role: "user", content })) });

const form = (properties = { name: { type: "string" } }, message = "Who is there?") => ({
  method: "elicitation/create",
  params: { message, requestedSchema: { type: "object", properties } },
});
const sampling = (text = "Say hello") => ({
  method: "sampling/createMessage",
  params: { ...fromUser(words(text)), maxTokens: 100 },
});
const roots = { method: "roots/list", params: {} };
const needs = (inputRequests, requestState) => ({ resultType: "input_required", inputRequests, requestState });
const capabilitiesOf = (request) => request.envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? {};

/** Asks until every question has an answer, and then reports the answers. */
function ask(request, questions, { state, finish = says } = {}) {
  const answers = request.inputResponses ?? {};
  if (!Object.keys(questions).every((key) => answers[key])) return needs(questions, state);
  if (state && request.requestState() !== state) throw new ProtocolError(-32602, "The state was changed");
  return finish(`state-ok ${JSON.stringify(answers)}`);
}

const choices = ["a", "b", "c"];
const titled = choices.map((choice) => ({ const: choice, title: choice.toUpperCase() }));
const added = { tools: [], prompts: [] };
let announce;

function addOne(list) {
  added[list].push(`added_${added[list].length}`);
  announce(list);
  return says("Added");
}

async function inThreeSteps(step) {
  for (const progress of [0, 50, 100]) await step(progress).then(() => delay(20));
  return says("Done");
}

const logThrice = (request) => inThreeSteps((progress) => request.log("info", `At ${progress}`));

const TOOLS = {
  test_simple_text: () => says("Simple."),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: "audio", data: "UklGRg==", mimeType: "audio/wav" }] }),
  test_embedded_resource: () => ({ content: [embedded("test://embedded-resource")] }),
  test_multiple_content_types: () => ({ content: [words("Three kinds."), image, embedded("test://mixed")] }),
  test_error_handling: () => ({ ...says("It failed on purpose."), isError: true }),
  test_tool_with_logging: logThrice,
  test_logging_tool: logThrice,
  test_tool_with_progress: ({ _meta: { progressToken } = {}, notify }) =>
    inThreeSteps(async (progress) => {
      if (progressToken !== undefined)
        await notify({ method: "notifications/progress", params: { progressToken, progress, total: 100 } });
    }),
  test_sampling: (request, { prompt }) => ask(request, { answer: sampling(prompt) }),
  test_elicitation: (request, { message }) => ask(request, { answer: form(undefined, message) }),
  test_elicitation_sep1034_defaults: (request) =>
    ask(request, {
      answer: form({
        name: { type: "string", default: "John Doe" },
        age: { type: "integer", default: 30 },
        score: { type: "number", default: 95.5 },
        status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
        verified: { type: "boolean", default: true },
      }),
    }),
  test_elicitation_sep1330_enums: (request) =>
    ask(request, {
      answer: form({
        untitledSingle: { type: "string", enum: choices },
        titledSingle: { type: "string", oneOf: titled },
        legacyEnum: { type: "string", enum: choices, enumNames: ["A", "B", "C"] },
        untitledMulti: { type: "array", items: { type: "string", enum: choices } },
        titledMulti: { type: "array", items: { anyOf: titled } },
      }),
    }),
  test_missing_capability(request) {
    if (capabilitiesOf(request).sampling) return says("Done");
    throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } });
  },
  test_streaming_elicitation: (request) => ask(request, { answer: form() }),
  test_trigger_tool_change: () => addOne("tools"),
  test_trigger_prompt_change: () => addOne("prompts"),
  test_input_required_result_elicitation: (request) => ask(request, { user_name: form() }),
  test_input_required_result_sampling: (request) => ask(request, { capital_question: sampling() }),
  test_input_required_result_list_roots: (request) => ask(request, { client_roots: roots }),
  test_input_required_result_request_state: (request) => ask(request, { confirm: form() }, { state: "kept" }),
  test_input_required_result_tampered_state: (request) => ask(request, { confirm: form() }, { state: "signed" }),
  test_input_required_result_multiple_inputs: (request) =>
    ask(request, { user_name: form(), greeting: sampling(), client_roots: roots }, { state: "all" }),
  test_input_required_result_multi_round: (request) =>
    request.requestState() ? ask(request, { step2: form() }, { state: "second" }) : needs({ step1: form() }, "first"),
  test_input_required_result_capabilities: (request) =>
    ask(request, { answer: capabilitiesOf(request).elicitation ? form() : sampling() }),
  test_region_header: (_, { region }) => says(`In ${region}`),
};
const SCHEMAS = { test_region_header: { region: { type: "string", "x-mcp-header": "Region" } } };

const PROMPTS = {
  test_simple_prompt: () => fromUser(words("Simple.")),
  test_prompt_with_arguments: (_, { arg1, arg2 }) => fromUser(words(`With ${arg1} and ${arg2}`)),
  test_prompt_with_embedded_resource: (_, { resourceUri }) => fromUser(embedded(resourceUri), words("Read it.")),
  test_prompt_with_image: () => fromUser(image, words("Look at it.")),
  test_input_required_result_prompt: (request) =>
    ask(request, { user_context: form() }, { finish: (text) => fromUser(words(text)) }),
};

const RESOURCES = {
  "test://static-text": { mimeType: "text/plain", text: "Static." },
  "test://static-binary": { mimeType: "image/png", blob: PIXEL },
  "test://watched-resource": { mimeType: "text/plain", text: "Watched." },
};

function read({ uri }) {
  const id = /^test:\/\/template\/(\w+)\/data$/.exec(uri)?.[1];
  const found = id ? { mimeType: "application/json", text: JSON.stringify({ id }) } : RESOURCES[uri];
  if (!found) throw new ResourceNotFoundError(uri);
  return { contents: [{ uri, ...found }] };
}

const described = (name) => ({ name, description: `The ${name}.` });
const METHODS = {
  "tools/list": () => ({
    tools: [...Object.keys(TOOLS), ...added.tools].map((name) => ({
      ...described(name),
      inputSchema: { type: "object", properties: SCHEMAS[name] ?? {} },
    })),
  }),
  "tools/call": ({ name, arguments: input = {} }, request) => (TOOLS[name] ?? TOOLS.test_simple_text)(request, input),
  "prompts/list": () => ({ prompts: [...Object.keys(PROMPTS), ...added.prompts].map(described) }),
  "prompts/get": ({ name, arguments: input = {} }, request) => PROMPTS[name](request, input),
  "resources/list": () => ({ resources: Object.keys(RESOURCES).map((uri) => ({ uri, ...described(uri.slice(7)) })) }),
  "resources/templates/list": () => ({
    resourceTemplates: [{ uriTemplate: "test://template/{id}/data", ...described("template") }],
  }),
  "resources/read": read,
  "resources/subscribe": () => ({}),
  "resources/unsubscribe": () => ({}),
  "completion/complete": () => ({ completion: { values: [] } }),
};

function build() {
  const changing = { listChanged: true };
  const resources = { subscribe: true };
  const capabilities = { tools: changing, prompts: changing, resources, logging: {}, completions: {} };
  const server = new Server({ name: "conformance", version: "1.0.0" }, { capabilities });
  for (const [method, answer] of Object.entries(METHODS))
    server.setRequestHandler(method, ({ params }, { mcpReq }) => answer(params, mcpReq));
  return server;
}

if (process.argv.includes("--http")) {
  const modern = createMcpHandler(build, { legacy: "reject" });
  announce = (list) => modern.notify[`${list}Changed`]();
  const sessions = new Map();
  async function openSession() {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void sessions.set(id, transport),
    });
    await build().connect(transport);
    return transport;
  }
  async function fetch(request) {
    const refusal = hostHeaderValidationResponse(request, localhostAllowedHostnames());
    if (refusal) return refusal;
    if (!(await isLegacyRequest(request))) return modern.fetch(request);
    return (sessions.get(request.headers.get("mcp-session-id")) ?? (await openSession())).handleRequest(request);
  }
  serve({ fetch, port: 0, hostname: "127.0.0.1" }, ({ port }) => console.log(`http://127.0.0.1:${port}/mcp`));
} else {
  serveStdio(() => {
    const server = build();
    announce = (list) => void server.notification({ method: `notifications/${list}/list_changed` });
    return server;
  });
}
