import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { expect, it, onTestFinished } from "vitest";
import { StandInAddresses } from "../../src/process/guard/dns-stub.ts";
import { forwardConnections } from "../../src/process/guard/forward.ts";
import { NO_HOSTS } from "../../src/process/guard/policy.ts";

it.each([
  ["has sent its request", (client: Socket) => client.write("GET /")],
  ["waits for the server to speak", () => {}],
])("resets a refused connection only once its client %s", async (_title, speak) => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(forwardConnections(server, NO_HOSTS, new StandInAddresses()));
  await once(server, "listening");
  const client = connect((server.address() as AddressInfo).port, "127.0.0.1");
  const failed = once(client, "error");
  const [accepted] = await once(server, "connection");
  expect(accepted.destroyed).toBe(false);
  speak(client);
  expect(await failed).toMatchObject([{ code: "ECONNRESET" }]);
});
