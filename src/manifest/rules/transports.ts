import { error, type Finding, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { isLoopbackHost } from "../../formats/urls.ts";
import { blocksOf } from "../../launch/blocks.ts";
import { fillTemplate } from "../../launch/placeholders.ts";
import type { Rule } from "./rule.ts";

export const defaultIsSupported: Rule = ({ transport: { supported, default: preferred } }) => {
  if (supported.includes(preferred)) return [];
  return [
    error("LAUNCH_TRANSPORT_UNLISTED", {
      at: ["transport", "default"],
      what: `The default transport, "${preferred}", is not among the supported ones`,
      why: "Clients use the default unless the user picks another.",
      fix: `Add "${preferred}" to "supported", or make "${supported[0] ?? "stdio"}" the default.`,
    }),
  ];
};

export const transportsHaveBlocks: Rule = (manifest) =>
  manifest.transport.supported.flatMap((transport, index) => {
    if (manifest[transport]) return [];
    const example =
      transport === "http" || transport === "sse" ? '"url": "https://…"' : '"command": "npx", "args": […]';
    return error("LAUNCH_MISSING", {
      at: ["transport", "supported", index],
      what: `"${transport}" is supported, but has no launch block`,
      why: "A client would have no command or URL to use.",
      fix: `Add "${transport}": { ${example} }, or take it out of this list.`,
    });
  });

export const blocksAreSupported: Rule = (manifest) =>
  blocksOf(manifest).flatMap(([transport]) => {
    if (manifest.transport.supported.includes(transport)) return [];
    return warning("LAUNCH_TRANSPORT_UNLISTED", {
      at: [transport],
      what: `There is a "${transport}" block, but that transport is not among the supported ones`,
      why: "The catalog offers only the supported ones.",
      fix: `Add "${transport}" to "transport.supported", or remove the block.`,
    });
  });

export const urlsAreSound: Rule = (manifest, { privateHosts = [] }) =>
  blocksOf(manifest).flatMap(([transport, { url: template, command }]): Finding | Finding[] => {
    if (!template) return [];
    const at = [transport, "url"];
    const unsound = (what: string, why: string, fix: string) => error("LAUNCH_URL", { at, what, why, fix });
    const url = URL.parse(fillTemplate(template, (name) => (template.includes(`:{${name}}`) ? "1" : "value")) ?? "");
    if (!url) return unsound("This is not a valid URL", "No client could connect to it.", "Correct it.");
    if (url.username || url.password) {
      const why = "Clients refuse such a URL, and it disguises the host.";
      return unsound("The URL has a user name or a password in it", why, 'Send the credential in "headers".');
    }

    const isLoopback = isLoopbackHost(url.hostname);
    if (command) {
      if (isLoopback) return [];
      const why = "A server is either remote or started locally.";
      return unsound("The block has both a command and a remote URL", why, 'Keep "url" or "command".');
    }
    if (privateHosts.includes(url.hostname)) return [];
    if (isLoopback) {
      return warning("LAUNCH_URL", {
        at,
        what: `${quoted(url.host)} is the user's own machine, and nothing starts the server there`,
        why: "The registry cannot check it.",
        fix: 'Give its public address, or the "command" that starts it.',
      });
    }
    if (url.protocol === "https:") return [];
    return unsound(
      "The URL is plain HTTP",
      "Credentials and tool calls would cross the network unprotected.",
      "Use https://.",
    );
  });

export const oauthIsRemote: Rule = (manifest) => {
  if (!manifest.auth || blocksOf(manifest).some(([transport]) => transport !== "stdio")) return [];
  return [
    warning("MANIFEST_UNUSED_AUTH", {
      at: ["auth"],
      what: '"auth" is set, but the server has only stdio',
      why: "Clients sign in only to servers that they reach over HTTP.",
      fix: 'Remove "auth", and describe the sign-in under "also_needs".',
    }),
  ];
};
