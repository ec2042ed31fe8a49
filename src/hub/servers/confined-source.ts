import { type Finding, FindingError, serverOutput } from "../../findings/finding.ts";
import { formatFindings } from "../../findings/print.ts";
import { Refusals } from "../../local/confine/refusals.ts";
import { withoutSecrets } from "../../local/servers/secrets.ts";
import type { InstalledServer } from "../../local/servers/servers.ts";
import type { Log } from "../log.ts";
import { type Params, type Result, RpcError } from "../protocol/messages.ts";
import { ServerSource } from "./server-source.ts";

/** Many servers report a failure as an ordinary result. */
const STARTS_AS_FAILURE = /^\W{0,3}(error|failed)\b/i;
const TELLS_OF_FAILURE = /error|fail|ENOTFOUND|ECONN/i;

const textsOf = ({ content }: Result): string[] =>
  Array.isArray(content) ? content.flatMap((item) => (typeof item?.text === "string" ? item.text : [])) : [];

function explainRefusals(server: InstalledServer, params: Params, answer: Promise<Result>, log: Log) {
  const since = performance.now();
  function refusedFor(text: string): Finding[] {
    // An error may not repeat the path or the address that the call named.
    const words = `${text}\n${JSON.stringify(params.arguments ?? {})}`;
    const findings = withoutSecrets(server, Refusals.of(server)?.explain(words, since) ?? []);
    for (const finding of findings) log("refused", { server: server.name, ...finding });
    return findings;
  }

  function explainResult(result: Result): Result {
    const texts = textsOf(result);
    const wasRefused = (Refusals.of(server)?.lastAt ?? -1) >= since;
    const [first = ""] = texts;
    const hasFailed = result.isError || STARTS_AS_FAILURE.test(first) || (wasRefused && TELLS_OF_FAILURE.test(first));
    const findings = hasFailed && Array.isArray(result.content) ? refusedFor(texts.join("\n")) : [];
    if (findings.length === 0) return result;
    const content = [...(result.content as unknown[]), { type: "text", text: formatFindings(findings) }];
    return { ...result, content, _meta: { ...result._meta, "hive-mcp/findings": findings } };
  }

  function explainError(cause: unknown): never {
    if (cause instanceof RpcError) {
      const findings = refusedFor(cause.message);
      if (findings.length > 0)
        throw new RpcError(cause.code, `${cause.message}\n\n${formatFindings(findings)}`, cause.data);
    }
    const lost =
      cause instanceof FindingError
        ? cause.findings.filter(({ code }) => /^HUB_(CALL_TIMEOUT|CONNECTION_LOST)$/.test(code))
        : [];
    throw lost[0] ? new FindingError([...lost, ...refusedFor(serverOutput(lost[0]))]) : cause;
  }

  return answer.then(explainResult, explainError);
}

/** A server that declares permissions. Its failed answers say what the sandbox refused it, and how to permit that. */
export class ConfinedSource extends ServerSource {
  readonly #explain: (params: Params, answer: Promise<Result>) => Promise<Result>;

  constructor(...given: ConstructorParameters<typeof ServerSource>) {
    super(...given);
    const [server, , { log }] = given;
    this.#explain = (params, answer) => explainRefusals(server, params, answer, log);
  }

  override request(...given: Parameters<ServerSource["request"]>): Promise<Result> {
    return this.#explain(given[1], super.request(...given));
  }
}
