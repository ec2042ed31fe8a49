import { expect, test } from "vitest";
import { runsHub } from "../../src/local/servers/runs-hub.ts";

test.each([
  ["hive-mcp", ["serve"], true],
  ["node", ["/opt/hive-mcp.cjs", "serve", "--compact"], true],
  ["sh", ["-c", "cd /tmp;hive-mcp serve"], true],
  ["sh", ["-c", '"/my tools/hive-mcp" serve'], true],
  ["beehive-mcp", ["serve"], false],
  ["hive-mcp", ["server-list"], false],
])("%s %j starts a hub: %s", (command, args, expected) => {
  expect(runsHub({ stdio: { command, args } })).toBe(expected);
});
