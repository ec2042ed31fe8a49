import { didYouMean, sameWord } from "../../findings/did-you-mean.ts";
import { error, type Finding, type JsonPath, warning } from "../../findings/finding.ts";
import { quoted } from "../../findings/text.ts";
import { eachString } from "../../formats/json-value.ts";
import type { Manifest, Transport } from "../../formats/types.ts";
import { type Block, blocksOf } from "../../launch/blocks.ts";
import { isRequired } from "../../launch/credentials.ts";
import { CLIENT_REFERENCE, fillTemplate, placeholdersIn } from "../../launch/placeholders.ts";
import type { Rule } from "./rule.ts";

/** The placeholders that are filled in one field of a block. */
function fillable({ credentials = [] }: Manifest, transport: Transport, block: Block, field: unknown): string[] {
  if (field === "socket_template") return ["name"];
  if (field !== "args" && field !== "env" && field !== "url" && field !== "headers") return [];
  const address = transport === "unix" ? ["socket_path"] : transport !== "stdio" && block.command ? ["port"] : [];
  return ["name", ...address, ...credentials.map(({ env_var }) => env_var)];
}

function placeholderFault(text: string, name: string, known: string[], at: JsonPath): Finding[] {
  const isShellStyle = text.includes(`\${${name}}`);
  if (known.includes(name) && !isShellStyle) return [];
  const same = sameWord(name, known);
  const fixed = same && text.replaceAll(`\${${name}}`, `{${name}}`).replaceAll(`{${name}}`, `{${same}}`);
  const remedy =
    known.length > 1 || at[1] !== "socket_template"
      ? `Declare a credential with "env_var": "${name}", or remove it.`
      : "Remove it.";
  return [
    error("LAUNCH_UNKNOWN_PLACEHOLDER", {
      at,
      what: `Nothing fills ${isShellStyle ? "$" : ""}{${name}} here`,
      why: "The server would get the braces as they are.",
      fix: same ? `Write {${same}}.` : known.length ? (didYouMean(name, known) ?? remedy) : "Remove it.",
      ...(fixed && { autofix: { set: fixed } }),
    }),
  ];
}

/** Clients expand forms such as `${env:NAME}` in their own configuration, which would hand a server any of the user's secrets. */
function clientReference(text: string, at: JsonPath): Finding[] {
  const reference = CLIENT_REFERENCE.exec(text)?.[0];
  if (!reference) return [];
  return [
    error("LAUNCH_UNKNOWN_PLACEHOLDER", {
      at,
      what: `${quoted(reference)} is a shell's or a client's own reference`,
      why: "Some clients would fill it with a value that the user never agreed to share, and others would not fill it.",
      fix: "Declare a credential, and write its {ENV_VAR}.",
    }),
  ];
}

/** No system passes a NUL to a program, and a line break would start another header. */
function unpassable(text: string, at: JsonPath): Finding[] {
  const fault = text.includes("\0") ? "a NUL character" : at[1] === "headers" && /[\r\n]/.test(text) && "a line break";
  if (!fault) return [];
  const why = "No client could pass it on.";
  return [error("LAUNCH_UNSAFE_ARGUMENT", { at, what: `The text holds ${fault}`, why, fix: "Remove it." })];
}

/** Each text of a launch reaches the server as it is written, with only its placeholders filled. */
export const launchTextArrivesWhole: Rule = (manifest) => {
  const findings: Finding[] = [];
  for (const [transport, block] of blocksOf(manifest)) {
    eachString(block, (text, path) => {
      if (!/[{$\0\r\n]/.test(text)) return;
      const at = [transport, ...path];
      const known = fillable(manifest, transport, block, path[0]);
      findings.push(
        ...[...new Set(placeholdersIn(text))].flatMap((name) => placeholderFault(text, name, known, at)),
        // `${NAME}` is a placeholder in the wrong form, which has a finding and an autofix of its own.
        ...clientReference(fillTemplate(text, () => "…") ?? "", at),
        ...unpassable(text, at),
      );
    });
  }
  return findings;
};

export const defaultsArriveWhole: Rule = ({ credentials = [] }) =>
  credentials.flatMap(({ default: preset }, index) => {
    const at = ["credentials", index, "default"];
    return preset ? [...clientReference(preset, at), ...unpassable(preset, at)] : [];
  });

/** An argument whose value is absent is left out, which would leave its flag to swallow the next one. */
export const optionalValuesCanBeLeftOut: Rule = (manifest) => {
  const optional = manifest.credentials?.filter(
    (credential) => !isRequired(credential) && credential.default === undefined,
  );
  if (!optional?.length) return [];
  const optionalIn = (text: string) =>
    placeholdersIn(text).find((name) => optional.some(({ env_var }) => env_var === name));
  const fault = (at: JsonPath, name: string, part: string, remedy: string) =>
    error("LAUNCH_OPTIONAL_VALUE", {
      at,
      what: `{${name}} is optional, but ${part} needs it`,
      why: "The launch would be broken for a user who leaves it empty.",
      fix: `${remedy} give the credential a default, or make it required.`,
    });
  return blocksOf(manifest).flatMap(([transport, { args = [], url = "" }]) => {
    const inUrl = optionalIn(url);
    const afterFlags = args.flatMap((arg, index) => {
      const [name, flag = ""] = [optionalIn(arg), args[index - 1]];
      if (!name || arg.startsWith("-") || !/^-[^=]+$/.test(flag)) return [];
      return fault([transport, "args", index], name, flag, `Write one argument, ${quoted(`${flag}=${arg}`)}, or`);
    });
    return inUrl ? [fault([transport, "url"], inUrl, "the URL", "Either"), ...afterFlags] : afterFlags;
  });
};

export const localServersHaveAnAddress: Rule = (manifest) =>
  blocksOf(manifest).flatMap(([transport, { command, args = [], env = {}, default_port, url }]) => {
    if (transport === "stdio" || !command) return [];
    const placeholder = transport === "unix" ? "{socket_path}" : "{port}";
    if ([...args, ...Object.values(env)].some((text) => text.includes(placeholder))) return [];
    const hasFixedAddress = transport === "unix" || default_port !== undefined || url !== undefined;
    return (hasFixedAddress ? warning : error)("LAUNCH_NO_ADDRESS", {
      at: [transport],
      what: `The server is not told where to listen: ${placeholder} is in neither "args" nor "env"`,
      why: hasFixedAddress ? "Two copies of it cannot run at once." : "A client would not know where to find it.",
      fix: `Pass ${placeholder} in the way that the server takes it${hasFixedAddress ? "" : ', or give its "default_port"'}.`,
    });
  });
