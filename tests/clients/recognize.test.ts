import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { originOf } from "../../src/clients/origin.ts";
import { readClientServers } from "../../src/clients/read.ts";
import { recognizerFor } from "../../src/clients/recognize.ts";
import { buildSnippet } from "../../src/clients/snippet.ts";

const index = JSON.parse(readFileSync("registry_index.json", "utf8"));
const recognize = recognizerFor(Object.values(index.servers));
const machine = { os: "linux", home: "/home/me", env: { TOOLS: "/opt/tools" } };
const read = (entry, file = "/app/.cursor/mcp.json", rest = {}) =>
  readClientServers(JSON.stringify({ mcpServers: { mine: entry }, ...rest }), file, { machine }).servers[0];
const line = (text, env = {}) => {
  const [command, ...args] = Array.isArray(text) ? text : text.split(" ");
  return recognize(read({ command, args, env }).manifest);
};

describe("recognizing a server", () => {
  it.each([
    ["npx -y @playwright/mcp@latest --headless", "playwright", undefined, "no", ["--headless"]],
    ["cmd /c npx -y @playwright/mcp@0.0.40", "playwright", "0.0.40", "version", []],
    [
      ["C:\\Windows\\System32\\cmd.exe", "/d", "/c", "npx.cmd @playwright/mcp@^0.0.4"],
      "playwright",
      undefined,
      "no",
      [],
    ],
    ["/home/me/.nvm/versions/node/v20.19.0/bin/npx --yes @playwright/mcp@next", "playwright", "next", "no", []],
    ["npm exec -y @playwright/mcp -- --headless", "playwright", undefined, "no", ["--headless"]],
    ["pnpm dlx @playwright/mcp", "playwright", undefined, "no", []],
    [["bash", "-lc", "DEBUG=1 bunx @playwright/mcp"], "playwright", undefined, "no", []],
    ["/opt/homebrew/bin/uvx MCP_Server_Git==0.6.2 --repository /r", "git", "0.6.2", "version", ["--repository", "/r"]],
    ["uv tool run --from mcp-server-time>=1 mcp-server-time", "time", undefined, "no", []],
    [
      "docker run -it --rm --name gh -e A docker.io/grafana/mcp-grafana:1 -t stdio",
      "grafana",
      "1",
      "no",
      ["-t", "stdio"],
    ],
    ["npx -y @playwrite/mcp@1.0.0", undefined, "1.0.0", "version", []],
    ["npx -y github:playwright/mcp", undefined, undefined, undefined, ["-y", "github:playwright/mcp"]],
  ])("%s", (text, entry, version, pinned, args) => {
    const found = line(text);
    expect([found.entry?.name, found.package?.version, found.pinned, found.args]).toEqual([
      entry,
      version,
      pinned,
      args,
    ]);
    expect(found.specialFlags).toEqual([]);
  });

  it("sees the address and the headers behind mcp-remote", () => {
    const args = ["npx", "mcp-remote@latest", "https://mcp.linear.app/sse", "--header", "Authorization:${AUTH}"];
    expect(line(args, { AUTH: "Bearer x" })).toMatchObject({
      entry: { name: "linear" },
      bridge: { name: "mcp-remote" },
      headers: { Authorization: "Bearer x" },
    });
  });

  it.each([
    ["https://MCP.stripe.com/", "stripe"],
    ["https://api.githubcopilot.com/mcp", "github-hosted"],
    ["https://api.githubcopilot.com/mcp/readonly", undefined],
    ["https://mcp.stripe.com.example.com", undefined],
  ])("%s is %s", (url, entry) => {
    expect(recognize(read({ url }).manifest).entry?.name).toBe(entry);
  });

  it("names the flags that a pinned launch would not have, and gives a container only its own variables", () => {
    const found = line("docker run -i --network none -v /a:/b -e A -e B=2 hashicorp/terraform-mcp-server", {
      A: "1",
      C: "3",
    });
    expect([found.specialFlags, found.env]).toEqual([["--network", "-v"], { A: "1", B: "2" }]);
    expect(line("wsl npx --registry http://localhost:1 exa-mcp-server").specialFlags).toEqual(["wsl", "--registry"]);
  });

  it("knows every launch that the index and the snippets hold", () => {
    const entries = Object.values(index.servers).filter((entry) => entry.package && !entry.withdrawn);
    for (const entry of entries) {
      const snippet = buildSnippet([entry], { client: "cursor", os: "windows" });
      const pasted = readClientServers(snippet.text, "/app/.cursor/mcp.json").servers[0].manifest;
      for (const launch of [entry, pasted])
        expect(recognize(launch), entry.name).toMatchObject({ entry: { name: entry.name }, pinned: "tree" });
    }
  });
});

describe("reading an entry", () => {
  it.each([
    ["/home/me/.cursor/mcp.json", { client: "cursor", scope: "user", folder: "/home/me/.cursor" }],
    ["/app/.cursor/mcp.json", { client: "cursor", scope: "project", folder: "/app" }],
    ["/app/.mcp.json", { client: "claude-code", scope: "project", folder: "/app" }],
    ["/app/agent/mcp_servers.json", { client: "hive", scope: "file", folder: "/app/agent" }],
  ])("knows whose %s is", (path, origin) => {
    expect(originOf(path, machine)).toEqual(origin);
  });

  it("fills in the workspace only in a project's config", () => {
    const entry = { command: "${env:TOOLS}/x", args: ["${workspaceFolder}${/}src", "${command:pick}"] };
    expect(read(entry).manifest.stdio).toMatchObject({
      command: "/opt/tools/x",
      args: ["/app/src", "${command:pick}"],
    });
    expect(read(entry, "/home/me/.cursor/mcp.json").unresolved).toEqual([
      { text: "${workspaceFolder}", needs: "project" },
      { text: "${command:pick}", needs: "client" },
    ]);
  });

  it("keeps tool rules, and names each other key that has an effect", () => {
    const entry = {
      command: "x",
      includeTools: ["a"],
      disabledTools: ["b"],
      timeout: 5,
      autoApprove: [],
      sandboxEnabled: true,
    };
    expect(read(entry, "/app/.gemini/settings.json", { mcp: { excluded: ["mine"] } })).toMatchObject({
      enabled: false,
      allow: ["a"],
      deny: ["b"],
      otherKeys: ["timeout", "sandboxEnabled"],
      limitingKeys: ["sandboxEnabled"],
    });
  });
});
