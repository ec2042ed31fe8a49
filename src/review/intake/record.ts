import * as z from "zod/mini";
import { digestOf } from "../../contract/digest.node.ts";
import { publicationTime } from "../../ecosystems/facts.ts";
import { truncate, withCommas } from "../../findings/text.ts";
import { looseText } from "../../network/reply.ts";
import { type Setback, setback } from "./setback.ts";

const MAX_RECORD_LENGTH = 100_000;
const FACTS = "io.modelcontextprotocol.registry/official";

const Facts = z.object({
  status: z.catch(z._default(z.enum(["active", "deprecated", "deleted", "unknown"]), "active"), "unknown"),
  statusMessage: looseText,
  publishedAt: looseText,
  isLatest: z.catch(z.boolean(), true),
});

const Item = z.object({
  server: z.looseObject({
    name: z.string().check(z.maxLength(200), z.regex(/^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/)),
    version: z.catch(z.string(), ""),
  }),
  _meta: z.catch(z.object({ [FACTS]: Facts }), { [FACTS]: Facts.parse({}) }),
});

/** One server of a source's listing. All of it is a stranger's. */
export interface SourceRecord extends z.infer<typeof Facts> {
  status: "active" | "deprecated" | "deleted";
  /** The server's name at the source. */
  source: string;
  version: string;
  /** Changes when the server's description or its status does. */
  release: string;
  server: unknown;
}

export const badRecord = (subject: Pick<Setback, "source" | "release">, reason: string): Setback =>
  setback("refused", subject, {
    code: "INTAKE_BAD_RECORD",
    reason,
    fix: "Publish a server.json that fits the official schema.",
  });

/** `place` names an item that has no name of its own. */
export function readRecord(item: unknown, place: string): SourceRecord | Setback {
  const { data } = Item.safeParse(item);
  if (!data) {
    const written = z.object({ server: z.object({ name: z.string() }) }).safeParse(item).data?.server.name;
    return badRecord({ source: truncate(written || place, 200) }, "The record has no name of the form namespace/name");
  }
  const { server, _meta } = data;
  const facts = _meta[FACTS];
  const text = textOf(server);
  const release = digestOf([facts.status, text]).slice(0, 16);
  const subject = { source: server.name, release };
  if (!text || text.length > MAX_RECORD_LENGTH)
    return badRecord(
      subject,
      `The record is nested too deeply, or has over ${withCommas(MAX_RECORD_LENGTH)} characters`,
    );
  const { status } = facts;
  if (status === "unknown") return badRecord(subject, "The record's status is not active, deprecated or deleted");
  const publishedAt = publicationTime(facts.publishedAt);
  return { ...facts, ...subject, status, version: truncate(server.version, 255), publishedAt, server };
}

/** Undefined for a value that is nested too deeply to be written. */
function textOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}
