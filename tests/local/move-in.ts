import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../support/folders.ts";
import { FIXTURE } from "../support/servers/index.ts";
import { credential, tempShelf, tool } from "./shelf.ts";

export const npx = (name, args = [], fields = {}) => ({ command: "npx", args: ["-y", name, ...args], ...fields });

/** A server of the user's own, with these tools. */
export const script = (names, fields = {}) => ({
  command: "node",
  args: [FIXTURE, "--config", JSON.stringify({ tools: names.map((name) => tool(name)) })],
  ...fields,
});

/** `notes` takes a token, and `files` a folder as its first argument. Each has the tool that says how it was started. */
const shelf = tempShelf()
  .publish("notes", {
    tools: [tool("info")],
    credentials: [credential("NOTES_TOKEN")],
    packageVersion: "2.0.0",
  })
  .publish("files", {
    tools: [tool("info"), tool("delete")],
    stdio: { command: "npx", args: ["-y", "@example/files", "{ROOT}", "--mode", "safe"] },
    credentials: [credential("ROOT", { kind: "path", secret: false })],
    security_sensitive: true,
  })
  .publish("clock", { tools: [tool("now")] });

export function userWith(files, env = {}) {
  const user = shelf.user({ env });
  writeFiles(user.home, files);
  return { ...user, text: (file) => readFileSync(join(user.home, file), "utf8") };
}

export const codesOf = (findings) => findings.map(({ code }) => code);
export const statuses = ({ servers }) => Object.fromEntries(servers.map(({ name, status }) => [name, status]));
