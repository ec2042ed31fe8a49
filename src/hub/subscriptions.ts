import { isObject } from "../formats/json-value.ts";
import type { Call } from "./call.ts";
import type { Peer } from "./peers/peer.ts";
import { META } from "./protocol/eras.ts";
import {
  type Id,
  type Message,
  type Notify,
  notification,
  type Params,
  type Result,
  RPC,
  RpcError,
} from "./protocol/messages.ts";
import { resourceOwner } from "./router.ts";
import type { Topic, View } from "./view.ts";

export const listChanged = (topic: Topic, params?: Params): Message =>
  notification(`notifications/${topic}/list_changed`, params);

/** Reports a resource's updates until the returned function is called. */
export async function subscribe(
  view: View,
  peer: Peer,
  uri: unknown,
  notify: Notify,
  _meta?: Params["_meta"],
): Promise<() => void> {
  const source = await resourceOwner(view, uri);
  const stop = await source.subscribe?.(
    uri as string,
    (updated) => {
      // The source may have left the agent's selection since.
      if (view.table.sources.includes(source))
        notify(notification("notifications/resources/updated", { uri: updated, _meta }));
    },
    peer,
  );
  return stop ?? (() => {});
}

/** `subscriptions/listen`: a modern client's one way to hear of changes. It lasts until it is cancelled. */
export async function listen(view: View, id: Id, params: Params, call: Call, notify: Notify): Promise<Result> {
  const wanted = params.notifications;
  if (!isObject(wanted)) throw new RpcError(RPC.invalidParams, 'The request has no "notifications"');
  const _meta = { [META.subscription]: id };
  const topics = (["tools", "prompts", "resources"] as const).filter((topic) => wanted[`${topic}ListChanged`] === true);
  const uris = Array.isArray(wanted.resourceSubscriptions) ? wanted.resourceSubscriptions : [];

  let isAcknowledged = false;
  const tell: Notify = (message) => isAcknowledged && notify(message);
  const stops = await Promise.all(
    uris.map((uri) => subscribe(view, call.peer as Peer, uri, tell, _meta).catch(() => undefined)),
  );
  const notifications = {
    ...Object.fromEntries(topics.map((topic) => [`${topic}ListChanged`, true])),
    ...(stops.some(Boolean) && { resourceSubscriptions: uris.filter((_, position) => stops[position]) }),
  };
  stops.push(view.watch((topic) => topics.includes(topic) && tell(listChanged(topic, { _meta }))));
  if (!call.cancelled) {
    notify(notification("notifications/subscriptions/acknowledged", { notifications, _meta }));
    isAcknowledged = true;
    await new Promise((resolve) => call.signal.addEventListener("abort", resolve));
  }
  for (const stop of stops) stop?.();
  return { _meta };
}
