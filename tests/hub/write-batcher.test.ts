import { Writable } from "node:stream";
import { expect, test } from "vitest";
import { WriteBatcher } from "../../src/mcp/write-batcher.ts";

function recorded() {
  const writes = [];
  const stream = new Writable({
    writev(chunks, done) {
      writes.push(chunks.map(({ chunk }) => chunk).join(""));
      done();
    },
  });
  return { writes, stream, batcher: new WriteBatcher(stream) };
}

test("messages that overlap share writes and keep their order, and a lone one goes at once again soon after", async () => {
  const { writes, batcher } = recorded();
  const burst = [..."abcdefghijklmnopqrst"];
  await Promise.all(burst.map((letter) => batcher.write(letter)));
  expect(writes).toEqual(["a", "b", burst.slice(2).join("")]);

  const wentAtOnce = [];
  for (const digit of "0123456789") {
    batcher.heard();
    const written = batcher.write(digit);
    wentAtOnce.push(writes.at(-1) === digit);
    await written;
  }
  expect(writes.slice(3).join()).toBe("0,1,2,3,4,5,6,7,8,9");
  expect(wentAtOnce.slice(-3)).toEqual([true, true, true]);
});

test("a message that is still waiting when the stream ends is written, and one for a broken stream fails", async () => {
  const ending = recorded();
  const written = [..."abcd"].map((letter) => ending.batcher.write(letter));
  ending.stream.end();
  await Promise.all(written);
  expect(ending.writes.join("")).toBe("abcd");

  const broken = recorded();
  const outcomes = Promise.allSettled([..."abcd"].map((letter) => broken.batcher.write(letter)));
  broken.stream.destroy();
  expect((await outcomes).slice(2).map(({ status }) => status)).toEqual(["rejected", "rejected"]);
});
