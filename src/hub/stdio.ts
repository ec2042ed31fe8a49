import { stringifyExactly } from "../probe/exact-numbers.ts";
import {
  failure,
  MAX_REQUEST_BYTES,
  MAX_UNREAD_BYTES,
  type Message,
  NOT_JSON,
  parseMessage,
  RPC,
  TOO_LARGE,
} from "./protocol/messages.ts";
import { Session } from "./session.ts";
import { atMost, type View } from "./view.ts";

/** A script that pipes requests in closes its end before the answers have come. */
const LAST_ANSWERS_MS = 10_000;

/** Serves one client on stdin and stdout, until it leaves. */
export async function serveStdio(view: View): Promise<void> {
  const { stdin, stdout } = process;
  const session = new Session(view);
  const running = new Set<Promise<void>>();
  const send = (message: Message | Message[] | undefined) => message && stdout.write(`${stringifyExactly(message)}\n`);
  const notify = (message: Message) => {
    if (message.method?.endsWith("list_changed") || stdout.writableLength < MAX_UNREAD_BYTES) send(message);
  };
  session.attach(notify);

  function take(line: string): void {
    const text = line.trim();
    if (!text) return;
    const input = parseMessage(text);
    if (input === undefined) return void send(NOT_JSON);
    const answered = session.receive(input, notify).then((answer) => {
      running.delete(answered);
      send(answer);
    });
    if ((input as Message | null)?.method !== "subscriptions/listen") running.add(answered);
  }

  /** Undefined while the rest of a line that is too long is passed over. */
  let unfinished: string | undefined = "";
  function extend(part: string): void {
    if (unfinished === undefined) return;
    unfinished += part;
    if (unfinished.length <= MAX_REQUEST_BYTES) return;
    unfinished = undefined;
    send(failure(null, { code: RPC.invalidRequest, message: TOO_LARGE }));
  }
  stdin.setEncoding("utf8").on("data", (chunk: string) => {
    const parts = chunk.split("\n");
    const rest = parts.pop() ?? "";
    for (const part of parts) {
      extend(part);
      take(unfinished ?? "");
      unfinished = "";
    }
    extend(rest);
  });

  await new Promise((resolve) => {
    stdin.on("end", resolve).on("error", resolve);
    stdout.on("error", resolve);
  });
  take(unfinished ?? "");
  await atMost(
    LAST_ANSWERS_MS,
    Promise.all(running).then(() => new Promise((flushed) => stdout.write("", flushed))),
  );
  session.close();
}
