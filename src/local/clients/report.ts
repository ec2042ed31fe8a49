import { CONFIG_CLIENTS } from "../../clients/clients.ts";
import { shownPath } from "../../formats/files.node.ts";
import type { ClientChange } from "./entries.ts";

function whereItWent({ variable, secret, delivery }: ClientChange["credentials"][number], label: string): string {
  if (delivery === "prompt") return `${variable} is not in the file: ${label} asks for it, and keeps it itself.`;
  if (delivery === "environment")
    return `${variable} is not in the file: set it in the environment that ${label} starts in.`;
  return `${variable} is written in the file${secret ? ", which only you can read" : ""}.`;
}

/** Which file changed, and where each value went. */
export function describeChange({ server, client, file, action, credentials, notes }: ClientChange): string {
  const { label } = CONFIG_CLIENTS[client];
  const place = `${shownPath(file)} (${label})`;
  const heading = {
    added: `Added ${server} to ${place}.`,
    updated: `Updated ${server} in ${place}.`,
    unchanged: `${server} is already in ${place}.`,
    removed: `Removed ${server} from ${place}.`,
  }[action];
  return [heading, ...credentials.map((credential) => whereItWent(credential, label)), ...notes].join("\n  ");
}
