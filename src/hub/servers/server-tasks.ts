import { isObject } from "../../formats/json-value.ts";
import { MINUTE_MS } from "../../formats/time.ts";
import type { Tool } from "../../formats/types.ts";
import { Call } from "../call.ts";
import type { Peer } from "../peers/peer.ts";
import { META } from "../protocol/eras.ts";
import type { Params, Result } from "../protocol/messages.ts";
import { taskIdIn, withTaskId } from "../tasks.ts";
import type { Link } from "./link.ts";
import type { Relay } from "./upstream-hooks.ts";

/** A task that nobody asks about is kept for as long as the server says, within these limits. */
const KEPT_MS = { least: MINUTE_MS, most: 24 * 60 * MINUTE_MS };

interface Owned {
  /** The id that its agent knows it by. */
  id: string;
  peer?: Peer;
  forget(): void;
}

interface Carrier {
  request(method: string, params: Params, call: Call): Promise<Result>;
  retain(): () => void;
}

/** The tasks on one connection, by the server's ids. Each keeps the server running. */
export class ServerTasks {
  readonly #owned = new Map<unknown, Owned>();
  readonly #carrier: Carrier;

  constructor(carrier: Carrier) {
    this.#carrier = carrier;
  }

  ownerOf(params: Params): Peer | undefined {
    return this.#owned.get(taskIdIn(params))?.peer;
  }

  /** A server's message, with the id that the task's agent knows. */
  translate(params: Params): Params {
    const owned = this.#owned.get(taskIdIn(params));
    return owned ? withTaskId(params, owned.id) : params;
  }

  /** Gives the task that a call has made to that call's agent. */
  adopt(result: Result, { tasks, peer }: Call): Result {
    const taskId = taskIdIn(result);
    if (typeof taskId !== "string" || !tasks) return result;
    this.forget(taskId);
    const release = this.#carrier.retain();
    const forget = () => {
      clearTimeout(timer);
      this.#owned.delete(taskId);
      tasks.delete(id);
      release();
    };
    const ttl = Number((isObject(result.task) ? result.task.ttl : result.ttlMs) ?? KEPT_MS.most) || 0;
    const timer = setTimeout(forget, Math.min(KEPT_MS.most, Math.max(KEPT_MS.least, ttl))).unref();
    const id = tasks.add(taskId, {
      isModern: result.resultType === "task",
      request: async (method, params, call) => {
        timer.refresh();
        return withTaskId(await this.#carrier.request(method, withTaskId({ ...params, taskId }, taskId), call), id);
      },
    });
    this.#owned.set(taskId, { id, peer, forget });
    return withTaskId(result, id);
  }

  /** A server that was started again may use an id again, and that must not lead to the new task. */
  forget(taskId: unknown): void {
    this.#owned.get(taskId)?.forget();
  }

  forgetAll(): void {
    for (const { forget } of this.#owned.values()) forget();
  }
}

export const needsTask = ({ execution }: Tool, params: Params, link: Link): boolean =>
  isObject(execution) && execution.taskSupport === "required" && link.runsTasks && !params.task;

/** Calls an older server's tool that only runs as a task, for a client that waits for an ordinary result. */
export async function callAsTask(link: Link, params: Params, call: Call, relay: Relay): Promise<Result> {
  const made = await link.request("tools/call", { ...params, task: {} }, call);
  if (!isObject(made.task)) return made;
  const { taskId } = made.task;
  relay.forgetTask(taskId);
  try {
    const { _meta: { [META.relatedTask]: _related, ..._meta } = {}, ...result } = await link.request(
      "tasks/result",
      { taskId },
      call,
    );
    return { ...result, _meta };
  } finally {
    if (call.cancelled) link.request("tasks/cancel", { taskId }, new Call()).catch(() => {});
  }
}
