import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, request as httpRequest } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { agentToken } from "../../src/hub/http/tokens.ts";
import { tempFolder } from "../support/folders.ts";
import { isRunning } from "../support/servers/index.ts";
import { agentFolder, eventually, homeWith, httpHub, request, scripted, tool } from "./support.ts";

const AGENTS = 50;
const ROUNDS = 5;
const CALLS_A_ROUND = 40;
const KILLS_A_ROUND = 4;
const NAMES = ["a", "b", "c", "d"];

/** Notes each call on disk before it answers. */
const noting = (journal) => `const { text } = params.arguments;
  require("fs").appendFileSync(${JSON.stringify(journal)}, text + "\\n");
  answer({ content: [{ type: "text", text }], structuredContent: { pid: process.pid } })`;

const HEAP_ON_SIGNAL =
  'data:text/javascript,process.on("SIGUSR2",()=>{gc();console.log(process.memoryUsage().heapUsed)})';

test("with 50 agents and servers killed at random, every call is answered once, none runs twice, and memory is flat", async () => {
  const journal = join(tempFolder(), "journal");

  const servers = NAMES.map((name) =>
    scripted(name, ["echo"], noting(journal), { held: [tool("echo")], fields: { hive: { tool_namespace: name } } }),
  );
  const hub = await httpHub(homeWith(servers), [], ["--expose-gc", "--import", HEAP_ON_SIGNAL]);
  const pool = new Agent({ keepAlive: true });

  const agents = Array.from({ length: AGENTS }, (_, number) => {
    const include = NAMES.filter((_name, bit) => ((number % 15) + 1) & (1 << bit));
    const headers = {
      "content-type": "application/json",
      authorization: `Bearer ${agentToken(hub.owner, agentFolder({ include }))}`,
    };
    async function post(message) {
      const [response] = await once(
        httpRequest(hub.url, { method: "POST", headers, agent: pool }).end(JSON.stringify(message)),
        "response",
      );
      headers["mcp-session-id"] ??= response.headers["mcp-session-id"];
      return json(response);
    }
    return { number, include, post };
  });
  await Promise.all(agents.map(({ post }) => post(request(0, "initialize"))));

  const answered = [];
  const failures = [];
  const pids = new Set();
  const killed = new Set();
  async function work({ number, include, post }, round) {
    for (let id = 1; id <= CALLS_A_ROUND; id++) {
      const text = `${number}-${round}-${id}`;
      const answer = await post(
        request(id, "tools/call", { name: `${include[id % include.length]}_echo`, arguments: { text } }),
      );
      const { isError, content, structuredContent } = answer.result;
      if (isError) failures.push(content[0].text);
      else {
        expect([answer.id, content[0].text]).toEqual([id, text]);
        answered.push(text);
        const { pid } = structuredContent;
        pids.add(pid);
        if (!killed.has(pid) && Math.random() < KILLS_A_ROUND / (AGENTS * CALLS_A_ROUND))
          killed.add(pid) && process.kill(pid, "SIGKILL");
      }
    }
  }

  const heaps = [];
  for (let round = 0; round < ROUNDS; round++) {
    await Promise.all(agents.map((agent) => work(agent, round)));
    hub.child.kill("SIGUSR2");
    heaps.push(Number(await once(hub.child.stdout, "data")));
  }

  const ran = readFileSync(journal, "utf8").trim().split("\n");
  const distinct = new Set(ran);
  expect(killed.size).toBeGreaterThan(1);
  expect(distinct.size).toBe(ran.length);
  expect(answered.filter((text) => !distinct.has(text))).toEqual([]);
  expect(failures.filter((text) => !text.includes("HUB_CONNECTION_LOST"))).toEqual([]);
  expect(failures.length).toBeLessThanOrEqual(killed.size * AGENTS);
  expect(pids.size).toBeLessThanOrEqual(killed.size + NAMES.length);
  // 6,000 calls lie between these two, so keeping 200 bytes of each would show.
  expect(heaps.at(-1) - heaps[1]).toBeLessThan(1_200_000);
  expect(hub.log("fault")).toEqual([]);

  hub.child.kill();
  pool.destroy();
  await eventually(() => expect([...pids].filter(isRunning)).toEqual([]));
});
