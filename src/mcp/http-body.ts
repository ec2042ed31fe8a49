import { createParser } from "eventsource-parser";
import { FindingError } from "../findings/finding.ts";
import { tooLarge } from "../formats/limits.ts";

/** Fails if the body is too large. In an event stream, the limit is for each event. */
export function capMessages(limit: number, isEventStream: boolean, onExcess: (error: Error) => void) {
  let bytes = 0;
  return new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > limit) {
        const excess = new FindingError(tooLarge("The start of one message", bytes, limit));
        onExcess(excess);
        throw excess;
      }
      const view = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      if (isEventStream && (view.includes("\n\n") || view.includes("\n\r\n"))) bytes = 0;
      controller.enqueue(chunk);
    },
  });
}

/** Passes a body on unchanged, and reports its text. In an event stream, it reports each event's text. */
export function tapMessages(isEventStream: boolean, show: (text: string) => void) {
  const decoder = new TextDecoder();
  const events = isEventStream && createParser({ onEvent: ({ data }) => show(data) });
  let whole = "";
  return new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      const text = decoder.decode(chunk, { stream: true });
      if (events) events.feed(text);
      else whole += text;
      controller.enqueue(chunk);
    },
    flush: () => show(whole),
  });
}
