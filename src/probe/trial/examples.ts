import { type Scrub, scrubJson } from "../../contract/scrub.ts";
import { error, type Finding } from "../../findings/finding.ts";
import { counted, oneLine, printable, quoted, truncate } from "../../findings/text.ts";
import type { Example, ExampleResult, Manifest } from "../../formats/types.ts";
import type { Values } from "../../launch/credentials.ts";
import { pathPlaceholders } from "../../launch/permissions.ts";
import { fillTemplate } from "../../launch/placeholders.ts";
import { callTool } from "../../mcp/call-tool.ts";
import type { Connection } from "../../mcp/connect.ts";
import { exitAfterDisconnect, TimedOut } from "../../mcp/deadline.ts";
import { summary } from "../../mcp/failure.ts";
import { describeExit } from "../../process/process-tree.ts";

const RESULT_LENGTH = 2000;

interface ExampleOptions {
  /** The values that the server was started with. */
  values: Values;
  cwd: string;
  scrub: Scrub;
  /** For all of the examples together. */
  timeoutMs: number;
}

/** Runs a manifest's examples in order, and stops at the first that fails, since the next may build on it. */
export async function runExamples(
  connection: Connection,
  manifest: Pick<Manifest, "examples" | "credentials">,
  { values, cwd, scrub, timeoutMs }: ExampleOptions,
): Promise<{ results: ExampleResult[]; failure?: Finding }> {
  const folders = pathPlaceholders(manifest);
  // Any other braces are text, as in a GraphQL query.
  const fill = (text: string) =>
    (fillTemplate(text, (name) => (folders.includes(`{${name}}`) ? values[name] : `{${name}}`)) ?? text).replaceAll(
      "<cwd>",
      () => cwd,
    );
  const endsAt = performance.now() + timeoutMs;
  const results: ExampleResult[] = [];
  for (const [index, example] of (manifest.examples ?? []).entries()) {
    const { tool, arguments: input, expect } = example;
    const failed = (problem: string, detail = "") => ({
      results,
      failure: exampleFailed(example, index, scrub(problem), detail),
    });
    try {
      const timeLeft = Math.max(1, endsAt - performance.now());
      const { text, isError } = await callTool(connection, tool, scrubJson(input ?? {}, fill), timeLeft);
      // Twice the length is scrubbed, so that no path is cut in half first.
      const result = truncate(printable(scrub(text.slice(0, 2 * RESULT_LENGTH))), RESULT_LENGTH);
      if (isError) return failed(`returned an error: ${truncate(oneLine(result), 300)}`, result);
      if (expect && !text.includes(fill(expect))) return failed(`gave a result without ${quoted(expect)}`, result);
      results.push({ tool, ...(input && { arguments: input }), result });
    } catch (cause) {
      return failed(await problemOf(cause, connection, timeoutMs), scrub(connection.server.stderr()));
    }
  }
  return { results };
}

async function problemOf(cause: unknown, { server }: Connection, timeoutMs: number): Promise<string> {
  if (cause instanceof TimedOut) return `got no answer within ${counted(Math.ceil(timeoutMs / 1000), "second")}`;
  const exit = await exitAfterDisconnect(server.exited);
  return exit ? `got no answer: the server ${describeExit(exit)}` : `was refused: ${summary(cause)}`;
}

const exampleFailed = ({ tool }: Example, index: number, problem: string, detail: string): Finding =>
  error("PROBE_EXAMPLE_FAILED", {
    at: ["examples", index],
    what: `The server starts, but example ${index + 1}, ${quoted(tool)}, ${problem}`,
    why: "An example shows users that the server works.",
    ...(detail && { detail }),
    fix: "Fix the server or the example. It runs in the sandbox, with fake credentials and no files but its own `files`.",
  });
