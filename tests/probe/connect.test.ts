import { describe, expect, it } from "vitest";
import { connect } from "../../src/mcp/connect.ts";
import { listTools } from "../../src/mcp/list.ts";
import { fixtureFields, launchFields, SDK1_SERVER, SDK2_SERVER } from "../support/servers/index.ts";

async function echoThrough(fields, options) {
  const connection = await connect({ manifest: { name: "fixture", ...fields } }, options);
  try {
    const { tools, protocol_version } = await listTools(connection);
    const { content } = await connection.client.callTool({ name: "echo", arguments: { text: "héllo ✓" } });
    expect(tools.map(({ name }) => name)).toEqual(["echo"]);
    expect(content).toEqual([{ type: "text", text: "héllo ✓" }]);
    return protocol_version;
  } finally {
    await connection.close("now");
  }
}

describe.concurrent("connect", () => {
  it.each([
    ["stdio", "2024-11-05"],
    ["stdio", "2025-06-18"],
    ["stdio", "2026-07-28"],
    ["sse", "2024-11-05"],
    ["http", "2025-03-26"],
    ["http", "2026-07-28"],
    ["unix", "2025-11-25"],
    ["unix", "2026-07-28"],
  ])("speaks over %s to a server that knows only %s", async (transport, protocol) => {
    expect(await echoThrough(fixtureFields({ protocol }, transport))).toBe(protocol);
  });

  it.each(["stdio", "http", "sse"])("speaks to SDK 1.x over %s", async (transport) => {
    expect(await echoThrough(launchFields(SDK1_SERVER, transport))).toBe("2025-11-25");
  });

  it.each(["stdio", "http"])("speaks to SDK 2.x over %s, with or without the older era", async (transport) => {
    expect(await echoThrough(launchFields(SDK2_SERVER, transport))).toBe("2025-11-25");
    expect(await echoThrough(launchFields(SDK2_SERVER, transport, ["--modern-only"]))).toBe("2026-07-28");
  });

  it.each(["stdio", "http", "sse", "unix"])("reaches a server in the sandbox over %s", async (transport) => {
    const fields = fixtureFields({}, transport);
    expect(await echoThrough(fields, { sandbox: { readOnly: [fields[transport].args[0]] } })).toBe("2025-11-25");
  });
});
