import { getOwnProperty, isObject, mapValues } from "../formats/json-value.ts";
import type { ClientEntry } from "./entries.ts";

/** The names of the fields that we wrote in an entry, each with the names inside it, such as those in `env`. */
export type OwnFields = Record<string, string[]>;

export const fieldsOf = (entry: ClientEntry): OwnFields =>
  mapValues(entry, (value) => (isObject(value) ? Object.keys(value) : []));

/** Our new entry, with whatever the user or the client added to the old one, such as `disabled` or a variable. */
export function keepingAdditions(entry: ClientEntry, existing: unknown, written: OwnFields): ClientEntry {
  const merged = { ...entry };
  for (const [field, value] of Object.entries(isObject(existing) ? existing : {})) {
    const ours = getOwnProperty(written, field);
    const fresh = getOwnProperty(entry, field);
    if (isObject(value)) {
      const added = Object.entries(value).filter(([name]) => !ours?.includes(name));
      if (added.length > 0 || !ours) merged[field] = { ...Object.fromEntries(added), ...(isObject(fresh) && fresh) };
    } else if (field === "startup_timeout_sec" || (!ours && fresh === undefined)) merged[field] = value;
  }
  return merged;
}
