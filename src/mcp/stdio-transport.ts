import type { JSONRPCMessage, MessageExtraInfo, Transport } from "@modelcontextprotocol/client";
import { FindingError } from "../findings/finding.ts";
import { stringifyExactly } from "../formats/exact-numbers.ts";
import { isObject, parseOrUndefined } from "../formats/json-value.ts";
import { tooLarge } from "../formats/limits.ts";
import type { ProcessTree } from "../process/process-tree.ts";
import { WriteBatcher } from "./write-batcher.ts";

const NEWLINE = 10;
const LARGE_CHUNK_BYTES = 32 * 1024;
const KEPT_LINES = 20;
const KEPT_LINE_LENGTH = 2000;

export interface StdioChannel {
  /** A transport over the process, in place of any earlier one. Closing it leaves the process running. */
  open(): Transport;
  /** The first lines of stdout that were not protocol. */
  noise: string[];
}

/** JSON-RPC in lines. A message is parsed and passed on unchecked, since the hub forwards thousands a second. */
export function stdioChannel(tree: ProcessTree, maxMessageBytes: number): StdioChannel {
  const { stdin, stdout } = tree.child;
  const noise: string[] = [];
  let current: Transport | undefined;
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  const batcher = new WriteBatcher(stdin);

  function take(line: string): void {
    const text = line.trim();
    // A parse that fails is slow, and a server that floods has thousands of lines in a chunk.
    const mayBeMessage = text.startsWith("{") && text.endsWith("}") && text.includes('"jsonrpc"');
    const message = mayBeMessage ? parseOrUndefined(text) : undefined;
    // The line goes along, since parsing rounds a 64-bit number.
    if (isObject(message) && message.jsonrpc === "2.0")
      current?.onmessage?.(message as JSONRPCMessage, { line: text } as MessageExtraInfo);
    else if (text && noise.length < KEPT_LINES) noise.push(text.slice(0, KEPT_LINE_LENGTH));
  }

  stdout.on("data", (chunk: Buffer) => {
    // A server that floods gets one chunk for each turn of the event loop, so it cannot hold up the others.
    if (chunk.length >= LARGE_CHUNK_BYTES) {
      stdout.pause();
      setImmediate(() => stdout.resume());
    }
    batcher.heard();
    const firstEnd = chunk.indexOf(NEWLINE);
    unfinishedBytes += firstEnd < 0 ? chunk.length : firstEnd;
    if (unfinishedBytes > maxMessageBytes) {
      unfinished = [];
      stdout.destroy();
      void tree.kill(new FindingError(tooLarge("The start of one message", unfinishedBytes, maxMessageBytes)));
    } else if (firstEnd < 0) unfinished.push(chunk);
    else {
      const end = chunk.lastIndexOf(NEWLINE);
      const lines =
        unfinished.length > 0
          ? Buffer.concat([...unfinished, chunk.subarray(0, end)]).toString()
          : chunk.toString("utf8", 0, end);
      unfinishedBytes = chunk.length - end - 1;
      unfinished = unfinishedBytes > 0 ? [chunk.subarray(end + 1)] : [];
      for (const line of lines.split("\n")) take(line);
    }
  });
  stdout.on("end", () => take(Buffer.concat(unfinished).toString()));

  let hasExited = false;
  void tree.exited.then(() => {
    hasExited = true;
    return current?.close();
  });

  function open(): Transport {
    const transport: Transport = {
      async start() {},
      send(message) {
        if (hasExited || current !== transport)
          return Promise.reject(new Error("The connection to the server is closed"));
        // A failed write proves that the message never arrived.
        return batcher.write(`${stringifyExactly(message)}\n`);
      },
      async close() {
        if (current !== transport) return;
        current = undefined;
        transport.onclose?.();
      },
    };
    current = transport;
    return transport;
  }
  return { open, noise };
}
