import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { error, FindingError, messageOf } from "../../findings/finding.ts";

const TIME_LIMIT_MS = 30_000;
const ATTEMPTS = 5;
const LONGEST_WAIT_SECONDS = 120;

/** Only text from this account is trusted, because anyone can copy a marker into a comment. */
export const BOT = { login: "github-actions[bot]", email: "41898282+github-actions[bot]@users.noreply.github.com" };

export interface GitHub {
  api: Octokit;
  repo: { owner: string; repo: string };
}

export function connectGitHub({ url, token, repository }: Record<"url" | "token" | "repository", string>): GitHub {
  const [owner = "", repo = ""] = repository.split("/");
  const timedFetch: typeof fetch = (input, init) =>
    fetch(input, { ...init, signal: AbortSignal.timeout(TIME_LIMIT_MS) });
  const quiet = () => {};
  const log = { debug: quiet, info: quiet, warn: console.warn, error: quiet };
  return {
    api: new Octokit({ baseUrl: url, auth: token, log, request: { fetch: timedFetch } }),
    repo: { owner, repo },
  };
}

interface RequestFailure {
  status: number;
  message: string;
  request: { method: string; url: string };
  response?: { headers: Record<string, string | undefined> };
}

const isRequestFailure = (cause: unknown): cause is RequestFailure =>
  cause instanceof Error && cause.name === "HttpError";

/** Undefined when trying again would not help. A 403 is either a rate limit or a missing permission. */
function secondsToWait({ status, message, response }: RequestFailure, attempt: number): number | undefined {
  const headers = response?.headers ?? {};
  if (headers["retry-after"]) return Number(headers["retry-after"]);
  if (status >= 500) return 2 ** attempt / 4;
  if (status !== 403 && status !== 429) return undefined;
  if (headers["x-ratelimit-remaining"] === "0") return Number(headers["x-ratelimit-reset"]) - Date.now() / 1000 + 1;
  return /rate limit/i.test(message) ? 60 : undefined;
}

/**
 * Tries a whole step again, reads included. A write that was answered with a 5xx may have taken effect,
 * and only reading again tells, so a step reads what is there and writes the difference.
 */
export async function retrying<T>(step: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (cause) {
      if (!isRequestFailure(cause)) throw cause;
      const wait = secondsToWait(cause, attempt);
      if (attempt === ATTEMPTS || wait === undefined || !(wait <= LONGEST_WAIT_SECONDS)) throw refused(cause, wait);
      await sleep(Math.max(0, wait) * 1000);
    }
  }
}

function refused(failure: RequestFailure, wait: number | undefined): FindingError {
  const { method, url } = failure.request;
  return new FindingError(
    error("REVIEW_GITHUB", {
      what: `${method} ${new URL(url).pathname} failed with ${failure.status}: ${messageOf(failure)}`,
      why: "The job could not finish. That says nothing about any entry.",
      fix:
        wait === undefined
          ? "Check the job's permissions and the repository's settings against docs/maintaining.md."
          : "Run the job again later.",
    }),
  );
}
