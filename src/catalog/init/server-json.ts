import * as z from "zod/mini";
import { ADAPTERS, ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import type { Ecosystem, PackageSpec } from "../../ecosystems/package-spec.ts";
import { repositoryAddress } from "../../ecosystems/repository.ts";
import { error, type Finding, FindingError, findingsOf, type JsonPath, warning } from "../../findings/finding.ts";
import { listed } from "../../findings/text.ts";
import { readJsonDocument } from "../../formats/files.node.ts";
import { locate } from "../../formats/json-document.ts";
import { getOwnProperty, isObject, pathText, valueAt } from "../../formats/json-value.ts";
import { placeholdersIn } from "../../launch/placeholders.ts";
import type { Draft } from "./draft.ts";
import { runnerCommand } from "./launches.ts";
import { entryNameOf } from "./naming.ts";
import { Input, Inputs } from "./server-json-inputs.ts";
import { runnerWords } from "./server-json-runner.ts";

const text = z.optional(z.string());
const inputs = z._default(z.array(Input), []);
const Transport = z.extend(z.pick(Input, { variables: true }), { type: z.string(), url: text, headers: inputs });
const Package = z.object({
  registryType: z.string(),
  registryBaseUrl: text,
  identifier: z.string(),
  version: text,
  transport: Transport,
  runtimeArguments: inputs,
  packageArguments: inputs,
  environmentVariables: inputs,
});
const ServerJson = z.object({
  name: z.string(),
  title: text,
  description: text,
  websiteUrl: text,
  repository: z.optional(z.object({ url: text })),
  packages: z._default(z.array(Package), []),
  remotes: z._default(z.array(Transport), []),
});

type Launch = Pick<Draft, "transport" | "block" | "credentials"> & { leftOut: string[] };

const ecosystemOf = ({ registryType }: z.infer<typeof Package>): Ecosystem | undefined =>
  ECOSYSTEMS.find((ecosystem) => ADAPTERS[ecosystem].serverJsonType === registryType);

const isContainer = (ecosystem: Ecosystem | undefined): boolean => !!ecosystem && ADAPTERS[ecosystem].runsInContainer;

const TRANSPORTS: Record<string, Draft["transport"]> = { stdio: "stdio", "streamable-http": "http", sse: "sse" };

const unlessEmpty = (key: string, record: object) => (Object.keys(record).length > 0 ? { [key]: record } : {});

/** `-e NAME=value` among a container's arguments is a variable like any other. */
function asVariable({ name, value = "", ...input }: Input): Input[] {
  const [variable, assigned] = value.split(/=(.*)/s);
  return name === "-e" || name === "--env" ? [{ ...input, name: variable, value: assigned }] : [];
}

/** The runner's own arguments and the package, with the credentials that those need. */
function runnerOf({ runtimeArguments }: z.infer<typeof Package>, spec: PackageSpec, prefix: string) {
  const inputs = new Inputs(prefix);
  // Only a container's arguments may hold a user's value, so elsewhere a default is written in.
  const withDefault = (input: Input): Input =>
    isContainer(spec.ecosystem) || input.format === "boolean" ? input : { value: input.default, ...input };
  const others = runtimeArguments.filter((input) => asVariable(input).length === 0);
  const { words, leftOut } = runnerWords(spec, inputs.arguments(others.map(withDefault)));
  const used = words.flatMap(placeholdersIn);
  return {
    words,
    credentials: [...inputs.credentials].filter(([variable]) => used.includes(variable)),
    leftOut: [...leftOut, ...inputs.leftOut],
  };
}

/** Older files have an image's registry and tag in fields of their own. */
function imageOf({ registryBaseUrl = "", identifier, version }: z.infer<typeof Package>): string {
  const host = URL.parse(registryBaseUrl)?.host;
  if (!host) return identifier;
  const image = /^[^/]*[.:][^/]*\//.test(identifier) ? identifier : `${host}/${identifier}`;
  return version && !/[:@][^/]*$/.test(image) ? `${image}:${version}` : image;
}

function packageLaunch(source: z.infer<typeof Package>, ecosystem: Ecosystem, prefix: string): Launch {
  const transport = getOwnProperty(TRANSPORTS, source.transport.type) ?? "stdio";
  const [, port = "", path] = /^\w+:\/\/[^/:]*(?::([^/]+))?(\/.*)?$/.exec(source.transport.url ?? "") ?? [];
  const inputs = new Inputs(prefix, /^\{(.+)\}$/.exec(port)?.[1]);
  const env = inputs.environment([...source.environmentVariables, ...source.runtimeArguments.flatMap(asVariable)]);
  const variables = [...inputs.credentials.keys()].filter((name) =>
    source.environmentVariables.some((one) => one.name === name),
  );
  const passed = isContainer(ecosystem) ? [...variables, ...Object.keys(env)].flatMap((name) => ["-e", name]) : [];
  const published =
    isContainer(ecosystem) && transport !== "stdio" ? ["-p", `127.0.0.1:{port}:${Number(port) || "{port}"}`] : [];

  const spec = isContainer(ecosystem)
    ? { name: imageOf(source) }
    : { name: source.identifier, version: source.version };
  const runner = runnerOf(source, { ecosystem, ...spec }, prefix);
  const command = runnerCommand(ecosystem, [
    ...passed,
    ...published,
    ...runner.words,
    ...inputs.arguments(source.packageArguments),
  ]);
  const address = transport !== "stdio" && {
    ...(Number(port) > 0 && { default_port: Number(port) }),
    ...(path && { path }),
    ...unlessEmpty("headers", inputs.headers(source.transport.headers)),
  };
  const block = { ...command, ...unlessEmpty("env", env), ...address };
  return {
    transport,
    block,
    credentials: [...new Map([...inputs.credentials, ...runner.credentials]).values()],
    leftOut: [...runner.leftOut, ...inputs.leftOut],
  };
}

function remoteLaunch({ type, url, variables, headers }: z.infer<typeof Transport>, prefix: string): Launch {
  const inputs = new Inputs(prefix);
  const block = {
    url: inputs.template({ value: url, variables, isRequired: true }),
    ...unlessEmpty("headers", inputs.headers(headers)),
  };
  return {
    transport: type === "sse" ? "sse" : "http",
    block,
    credentials: [...inputs.credentials.values()],
    leftOut: [],
  };
}

const unusable = (what: string, at: JsonPath): Finding =>
  error("INIT_SERVER_JSON", {
    at,
    what,
    why: "--from takes a server.json of the official MCP registry, with an npm, PyPI or OCI package or a remote.",
    fix: "Correct the file, or name the server with --npm, --pip, --server-url or -- COMMAND.",
  });

/**
 * The schema of 2025-07-09 has `is_required` where later ones have `isRequired`. The keys of `variables` are names.
 * Some registries write null for a field that they do not have.
 */
function inCamelCase(value: unknown, parentKey?: string): unknown {
  if (Array.isArray(value)) return value.map((item) => inCamelCase(item));
  if (!isObject(value)) return value;
  const respell = (key: string) =>
    parentKey === "variables" ? key : key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
  const fields = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(fields.map(([key, item]) => [respell(key), inCamelCase(item, key)]));
}

function parseServerJson(value: unknown) {
  // The official registry's API wraps the file.
  const within = isObject(value) && isObject(value.server) ? ["server"] : [];
  const { data, error } = ServerJson.safeParse(inCamelCase(valueAt(value, within)));
  if (data) return data;
  const paths = error.issues.map((issue) => [...within, ...(issue.path as JsonPath)]);
  throw new FindingError(
    paths.map((at) => unusable(`${pathText(at) || "The whole value"} is missing or has the wrong type`, at)),
  );
}

export function draftFromServerJson(path: string): Draft {
  const document = readJsonDocument(path);
  if (document.findings.length > 0) throw new FindingError(document.findings);
  try {
    return draftFromServer(document.value);
  } catch (cause) {
    throw new FindingError(locate(findingsOf(cause), document));
  }
}

/** An entry has one launch: the first npm or PyPI package, or else the image, which needs Docker, or the best remote. */
export function draftFromServer(serverJson: unknown): Draft {
  const server = parseServerJson(serverJson);
  const name = entryNameOf(server.name);
  const usable = server.packages.filter(ecosystemOf);
  const chosen = usable.find((one) => !isContainer(ecosystemOf(one))) ?? usable[0];
  const remote = server.remotes.find(({ type }) => type === "streamable-http") ?? server.remotes[0];
  const ecosystem = chosen && ecosystemOf(chosen);
  const launch = ecosystem ? packageLaunch(chosen, ecosystem, name) : remote && remoteLaunch(remote, name);
  if (!launch) throw new FindingError(unusable("The server.json has no npm, PyPI or OCI package, and no remote", []));

  const { leftOut, ...draft } = launch;
  const others = [
    ...leftOut.map((argument) => `the argument ${argument}`),
    ...server.packages.filter((one) => one !== chosen).map(({ identifier }) => identifier),
    ...server.remotes.filter((one) => chosen || one !== remote).map(({ url }) => url ?? "a remote"),
  ];
  const omission = warning("INIT_LEFT_OUT", {
    what: `The entry goes without ${listed(others)}`,
    why: "It has one launch, with the arguments that the server needs.",
    fix: "Add to the manifest what users need, then run `hive-mcp test --write` on it.",
  });
  const repository = repositoryAddress(server.repository?.url);
  return {
    ...draft,
    packageRegistry: chosen?.registryBaseUrl,
    details: {
      name,
      displayName: server.title,
      description: server.description,
      // With no package or repository to name the maker, the namespace does: io.github.acme/sky.
      author: chosen || repository ? undefined : /(?<![^./])([^./]+)\//.exec(server.name)?.[1],
      repository,
      docsUrl: server.websiteUrl,
    },
    startAdvice:
      "Read its output and any warnings. Correct the file's arguments or variables, or write the launch yourself: hive-mcp init -- COMMAND.",
    findings: others.length > 0 ? [omission] : [],
  };
}
