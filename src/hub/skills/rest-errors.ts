import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Code } from "../../findings/codes.ts";
import { error, type Finding, FindingError } from "../../findings/finding.ts";

const STATUSES: Partial<Record<Code, ContentfulStatusCode>> = {
  SKILL_UPLOAD_OFF: 403,
  SKILL_NOT_FOUND: 404,
  SKILL_EXISTS: 409,
  LIMIT_EXCEEDED: 413,
  INTERNAL: 500,
  SKILL_BUSY: 503,
  // The script ran, and the result's `status` says how that went.
  SKILL_FAILED: 200,
  SKILL_TIMEOUT: 200,
  SKILL_BAD_OUTPUT: 200,
};

export const statusOf = ([first]: Finding[]): ContentfulStatusCode => (first && STATUSES[first.code]) ?? 400;

export const refuse = (context: Context, findings: Finding[], status = statusOf(findings)): Response =>
  context.json({ status: "error", error: findings.map(({ what }) => what).join("; "), findings }, status);

export const badRequest = (what: string, fix: string): FindingError =>
  new FindingError(error("USAGE", { what, why: "The request does not fit the API, which /docs describes.", fix }));
