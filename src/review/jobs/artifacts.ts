import { lstatSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod/mini";
import { ECOSYSTEMS } from "../../ecosystems/adapters.ts";
import { type Code, codesByArea } from "../../findings/codes.ts";
import { type Finding, warning } from "../../findings/finding.ts";
import { readJsonDocument, writeTextFile } from "../../formats/files.node.ts";
import { validate as validateContract } from "../../formats/generated/contract.ts";
import { validate as validateLock } from "../../formats/generated/lock.ts";
import { LIMITS } from "../../formats/limits.ts";
import type { Contract, Lock } from "../../formats/types.ts";
import { lockMismatch } from "../../manifest/check-lock.node.ts";
import { VERDICTS } from "../decide/verdict.ts";
import { REASON_LENGTH } from "../intake/setback.ts";

// An artifact comes from a job that ran untrusted code. Only the fields below are kept, and each one is validated.

const FILE = "results.json";
const CODES = Object.values(codesByArea).flatMap(Object.keys) as Code[];

const text = (length: number) => z.string().check(z.maxLength(length));
const clipped = (length: number) =>
  z.pipe(
    z.string(),
    z.transform((value) => value.slice(0, length)),
  );
const recorded = z.optional(z.custom<Contract>((value) => validateContract(value)));
const lock = z.optional(z.custom<Lock>((value) => validateLock(value)));

/** A contract without its own lock would stop every later build. */
const lockFitsContract = z.refine<{ contract?: Contract; lock?: Lock }>(
  ({ contract, lock }) => !lockMismatch(contract?.package, lock),
);

const health = {
  state: z.enum(["passing", "drifted", "auth_required", "failing", "unchecked"]),
  code: z.optional(z.enum(CODES)),
  reason: z.optional(clipped(4000)),
  stderr: z.optional(clipped(8000)),
  start_ms: z.optional(z.int().check(z.nonnegative())),
};

const advisories = z.optional(
  z.array(
    z.object({
      id: z.string().check(z.regex(/^[\w.:-]{1,100}$/)),
      package: text(400),
      version: text(400),
      summary: z.optional(clipped(300)),
      malware: z.optional(z.literal(true)),
    }),
  ),
);

const finding = z.object({
  code: z.enum(CODES),
  severity: z.enum(["error", "warning"]),
  what: z.string(),
  why: z.string(),
  fix: z.string(),
  detail: z.optional(z.string()),
  at: z.optional(z.array(z.string())),
});

export const CheckArtifact = z.object({
  verdict: z.enum(VERDICTS),
  entries: z.array(
    z.object({
      name: z.string(),
      subject: z.string(),
      observation: z.object({ health: z.object(health), seen: recorded, lock, findings: z.array(finding), advisories }),
    }),
  ),
});

export const HealthArtifact = z.array(
  z
    .object({
      name: z.string(),
      ...health,
      checked_at: z.iso.datetime(),
      launch_digest: z.string(),
      contract: recorded,
      lock,
      date_check: z.optional(
        z.object({ tree_digest: text(100), matches: z.boolean(), difference: z.optional(clipped(4000)) }),
      ),
      changes: z.array(
        z.object({
          tool: z.string(),
          kind: z.enum(["added", "removed", "changed"]),
          bump: z.enum(["none", "patch", "minor", "major"]),
          text: z.string(),
          before: z.optional(z.string()),
          after: z.optional(z.string()),
        }),
      ),
      dependencies: z.array(z.object({ ecosystem: z.enum(ECOSYSTEMS), name: text(400), version: text(400) })),
    })
    .check(lockFitsContract),
);

export const BumpArtifact = z.array(
  z
    .object({
      name: z.string(),
      state: z.enum(["current", "bumped", "refused", "unchecked"]),
      reason: z.string(),
      contract: recorded,
      lock,
      health: z.optional(z.object(health)),
      advisories,
    })
    .check(lockFitsContract),
);

export const IntakeArtifact = z.array(
  z.union([
    z.object({
      name: z.string(),
      state: z.enum(["refused", "postponed", "unreachable"]),
      code: z.enum(CODES),
      reason: clipped(REASON_LENGTH),
      fix: clipped(REASON_LENGTH),
    }),
    z.object({
      name: z.string(),
      state: z.enum(["passing", "auth_required"]),
      hasOtherTransport: z.boolean(),
      variables: z.array(z.string().check(z.regex(/^[A-Z][A-Z0-9_]*$/))).check(z.maxLength(20)),
      contract: recorded,
      lock,
    }),
  ]),
);

export const writeArtifact = (folder: string, value: unknown): void =>
  writeTextFile(join(folder, FILE), JSON.stringify(value));

/** Undefined when the file is missing or does not match the schema. */
export function readArtifact<T>(folder: string, form: z.ZodMiniType<T>): T | undefined {
  const path = join(folder, FILE);
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
  return form.safeParse(readJsonDocument(path, LIMITS.indexBytes).value).data;
}

export const refusedArtifact = (what: string): Finding =>
  warning("REVIEW_ARTIFACT", {
    what,
    why: "Only well-formed results for a job's own entries are used.",
    fix: "Read that job's log, then run it again.",
  });
