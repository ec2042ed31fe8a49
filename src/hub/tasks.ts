import { quoted } from "../findings/text.ts";
import { isObject } from "../formats/json-value.ts";
import { Call } from "./call.ts";
import { META, TASKS_EXTENSION } from "./protocol/eras.ts";
import { methodNotFound, type Params, type Result, RPC, RpcError } from "./protocol/messages.ts";

const LEGACY_METHODS = ["tasks/get", "tasks/result", "tasks/cancel", "tasks/list"];
const MODERN_METHODS = ["tasks/get", "tasks/update", "tasks/cancel"];

export interface Task {
  /** The two eras' tasks have nothing in common but the name. */
  isModern: boolean;
  request(method: string, params: Params, call: Call): Promise<Result>;
}

/** The id of the task that a result describes, or that a message belongs to. */
export function taskIdIn({ task, taskId, _meta }: Params): unknown {
  const related = _meta?.[META.relatedTask];
  return (isObject(task) && task.taskId) || taskId || (isObject(related) ? related.taskId : undefined);
}

export function withTaskId(value: Params, taskId: string): Params {
  const { task, _meta } = value;
  return {
    ...value,
    ...("taskId" in value && { taskId }),
    ...(isObject(task) && "taskId" in task && { task: { ...task, taskId } }),
    ...(isObject(_meta?.[META.relatedTask]) && { _meta: { ..._meta, [META.relatedTask]: { taskId } } }),
  };
}

/** The tasks that one agent has made. No other agent can reach them, whatever id it names. */
export class Tasks {
  readonly #tasks = new Map<unknown, Task>();

  /** Gives the id that the agent knows it by: the server's own, unless another of its servers has used that. */
  add(serversId: string, task: Task): string {
    let id = serversId;
    for (let count = 2; this.#tasks.has(id); count++) id = `${serversId}-${count}`;
    this.#tasks.set(id, task);
    return id;
  }

  delete(id: string): void {
    this.#tasks.delete(id);
  }

  answer(method: string, params: Params, call: Call): Promise<Result> {
    const { capabilities } = call;
    if (!(capabilities ? MODERN_METHODS : LEGACY_METHODS).includes(method)) throw methodNotFound(method);
    if (capabilities) requireExtension(capabilities);
    if (method === "tasks/list") return this.#list();
    const task = this.#tasks.get(params.taskId);
    if (task?.isModern === (capabilities !== undefined)) return task.request(method, params, call);
    throw new RpcError(RPC.invalidParams, `There is no task ${quoted(params.taskId)}`);
  }

  /** A server's own list may have other agents' tasks in it, so each task is asked for by its id. */
  async #list(): Promise<Result> {
    const legacy = [...this.#tasks.values()].filter(({ isModern }) => !isModern);
    const tasks = await Promise.all(legacy.map((task) => task.request("tasks/get", {}, new Call()).catch(() => [])));
    return { tasks: tasks.flat() };
  }
}

function requireExtension({ extensions }: { extensions?: unknown }): void {
  if (isObject(extensions) && TASKS_EXTENSION in extensions) return;
  const requiredCapabilities = { extensions: { [TASKS_EXTENSION]: {} } };
  throw new RpcError(RPC.missingCapability, `The client has not declared ${TASKS_EXTENSION}`, { requiredCapabilities });
}
