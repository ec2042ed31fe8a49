import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Session } from "../../src/hub/session.ts";
import { buildTable, offeredBy } from "../../src/hub/table.ts";
import { View } from "../../src/hub/view.ts";
import { resolveTools } from "../../src/selection/tools.ts";
import { request } from "./support.ts";

test("a subscription that is ended while the client's stream is down stays off, and the others come back", async () => {
  const subscribed = new Set();
  const resources = ["a", "b"].map((name) => ({ name, uri: `notes://${name}` }));
  const subscribe = async (uri) => subscribed.add(uri) && (() => subscribed.delete(uri));
  const offered = [offeredBy({ name: "notes", offer: () => ({ resources }), subscribe })];
  const session = new Session(new View(() => buildTable(offered, resolveTools(offered))));
  const ignore = () => {};
  session.attach(ignore);
  const ask = (message) => new Promise((answered) => session.receive(message, ignore, answered));
  for (const { uri } of resources) await ask(request(1, "resources/subscribe", { uri }));
  session.detach();
  await ask(request(2, "resources/unsubscribe", { uri: "notes://a" }));
  session.attach(ignore);
  await nextTurn();
  expect([...subscribed]).toEqual(["notes://b"]);
});

test("a result that cannot be written as JSON is answered with an error", async () => {
  const source = { name: "notes", offer: () => ({ prompts: [{ name: "odd" }] }), request: async () => ({ size: 1n }) };
  const offered = [offeredBy(source)];
  const session = new Session(new View(() => buildTable(offered, resolveTools(offered))));
  const answer = await new Promise((answered) =>
    session.receive(request(1, "prompts/get", { name: "odd" }), () => {}, answered),
  );
  expect(answer).toMatchObject({ id: 1, error: { code: -32603 } });
});
