import { BackPressure } from "./back-pressure.ts";
import {
  failure,
  jsonOf,
  MAX_REQUEST_BYTES,
  MAX_UNREAD_BYTES,
  type Message,
  NOT_JSON,
  parseMessage,
  RPC,
  TOO_LARGE,
} from "./protocol/messages.ts";
import { Session } from "./session.ts";
import type { SourceContext } from "./source.ts";
import { atMost, type View } from "./view.ts";

/** A script that pipes requests in closes stdin before the answers have come. */
const LAST_ANSWERS_MS = 10_000;
const CUT_SHORT = {
  code: RPC.refused,
  message: `The hub stopped ${LAST_ANSWERS_MS / 1000} seconds after its input ended, and cancelled this request, which may have had its effect. Keep stdin open until the answer has come.`,
};

/** Serves one client on stdin and stdout, until it leaves. */
export async function serveStdio(context: SourceContext, view: View): Promise<void> {
  const { stdin, stdout } = process;
  const isBehind = () => stdout.writableLength >= MAX_UNREAD_BYTES;
  const backPressure = new BackPressure(isBehind);
  const session = new Session(view, backPressure);
  let unanswered = 0;
  let onAllAnswered: (() => void) | undefined;
  function send(message: Message | Message[] | undefined): void {
    if (message && !stdout.write(`${jsonOf(message)}\n`) && isBehind()) stdin.pause();
  }
  function reply(answer: Message | Message[] | undefined): void {
    send(answer);
    if (--unanswered === 0) onAllAnswered?.();
  }
  stdout.on("drain", backPressure.resume);
  backPressure.onRoom = () => backPressure.wantsInput && stdin.resume();
  const notify = (message: Message) => {
    if (message.id !== undefined || message.method?.endsWith("list_changed") || !isBehind()) send(message);
  };
  session.attach(notify);
  context.passLog = (message) => session.passLog(message);

  function take(line: string): void {
    const text = line.trim();
    if (!text) return;
    const input = parseMessage(text);
    if (input === undefined) return void send(NOT_JSON);
    // A listener never ends, so it is not waited for.
    const isAwaited = (input as Message | null)?.method !== "subscriptions/listen";
    if (isAwaited) unanswered++;
    session.receive(input, notify, isAwaited ? reply : send);
  }

  /** Undefined while the rest of a line that is too long is being skipped. */
  let unfinished: string | undefined = "";
  function extend(part: string): void {
    if (unfinished === undefined) return;
    unfinished += part;
    if (unfinished.length <= MAX_REQUEST_BYTES) return;
    unfinished = undefined;
    send(failure(null, { code: RPC.invalidRequest, message: TOO_LARGE }));
  }
  stdin.setEncoding("utf8").on("data", (chunk: string) => {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      extend(chunk.slice(start, end));
      take(unfinished ?? "");
      unfinished = "";
      start = end + 1;
    }
    extend(chunk.slice(start));
    if (!backPressure.wantsInput) stdin.pause();
  });

  const unheard = new Promise((resolve) => stdout.on("error", resolve));
  await Promise.race([unheard, new Promise((resolve) => stdin.on("end", resolve).on("error", resolve))]);
  take(unfinished ?? "");
  const allAnswered = new Promise<void>((resolve) => (onAllAnswered = resolve));
  if (unanswered > 0) await atMost(LAST_ANSWERS_MS, Promise.race([unheard, allAnswered]));
  const cancelled = session.close();
  if (unanswered > 0) for (const id of cancelled) send(failure(id, CUT_SHORT));
  await atMost(LAST_ANSWERS_MS, new Promise((flushed) => stdout.write("", flushed)));
}
