import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { error, FindingError } from "../../findings/finding.ts";
import { quoted, withCommas } from "../../findings/text.ts";
import { reparseExactly, stringifyExactly } from "../../formats/exact-numbers.ts";
import { isObject, parseOrUndefined } from "../../formats/json-value.ts";
import { noSuchSkill } from "../../skills/collection.ts";
import { inputSchemaOf, outputSchemaOf } from "../../skills/fields.ts";
import { SKILL_LIMITS, type Skill, summaryOf } from "../../skills/skill.ts";
import { findingsIn } from "../log.ts";
import { MAX_REQUEST_BYTES } from "../protocol/messages.ts";
import type { Calls } from "./calls.ts";
import { DOCS_POLICY, docsPage } from "./docs-page.ts";
import { OPENAPI_DOCUMENT } from "./openapi.ts";
import { badRequest, refuse, statusOf } from "./rest-errors.ts";
import { listSkills } from "./rest-list.ts";
import { upload, uploadIsOff } from "./rest-upload.ts";
import type { SkillWatcher } from "./skill-watcher.ts";

const atMost = (maxSize: number): MiddlewareHandler =>
  bodyLimit({
    maxSize,
    onError() {
      const what = `The request is larger than ${withCommas(maxSize)} bytes, which is the limit`;
      throw new FindingError(error("LIMIT_EXCEEDED", { what, why: "It is refused unread.", fix: "Send less." }));
    },
  });

async function inputsIn({ req }: Context): Promise<unknown> {
  const text = (await req.text()) || "{}";
  const body = parseOrUndefined(text);
  const fix = 'Send {"inputs": {…}}.';
  if (!isObject(body)) throw badRequest("The body is not a JSON object", fix);
  // Inputs that were sent bare would otherwise run the skill on its defaults.
  const [stray] = "inputs" in body ? [] : Object.keys(body);
  if (stray !== undefined) throw badRequest(`The body has ${quoted(stray)}, and no "inputs"`, fix);
  return (reparseExactly<typeof body>(text) ?? body).inputs ?? {};
}

/** The hub has checked the token before a request gets here. */
export function restApi(watcher: SkillWatcher, calls: Calls, allowUpload = false): Hono {
  function skillNamed(name: string): Skill {
    const { skills } = watcher.now;
    const skill = skills.get(name);
    if (skill) return skill;
    throw new FindingError(noSuchSkill(name, skills.keys(), "This hub does not serve it.", "GET /api/v1/skills"));
  }

  const guardUpload: MiddlewareHandler = async (context, next) => {
    try {
      if (!allowUpload) throw uploadIsOff();
      await atMost(SKILL_LIMITS.bytes)(context, next);
      if (context.error) throw context.error;
    } catch (cause) {
      calls.record({ event: "upload", via: "rest", status: "error", code: findingsIn(cause)[0]?.code });
      throw cause;
    }
  };

  return new Hono({ strict: false })
    .get("/api/v1/skills", (context) => context.json(listSkills(watcher.now, context.req.query())))
    .get("/api/v1/skills/:name", (context) => {
      const { definition, instructions } = skillNamed(context.req.param("name"));
      const schemas = definition.execution && {
        input_schema: inputSchemaOf(definition),
        output_schema: outputSchemaOf(definition),
      };
      const references = watcher.now.references.get(definition.name);
      const details = { ...definition, ...summaryOf(definition), ...schemas, instructions, references };
      return context.body(stringifyExactly(details), 200, { "content-type": "application/json" });
    })
    .post("/api/v1/skills/:name/execute", atMost(MAX_REQUEST_BYTES), async (context) => {
      const skill = skillNamed(context.req.param("name"));
      const result = await calls.runForRest(skill, await inputsIn(context), context.req.raw.signal);
      const status = result.status === "success" ? 200 : statusOf(result.findings);
      return context.body(stringifyExactly(result), status, { "content-type": "application/json" });
    })
    .post("/api/v1/skills/upload", guardUpload, async (context) => {
      const uploaded = await upload(context, watcher);
      const { name: skill, version, digest } = uploaded;
      calls.record({ event: "upload", via: "rest", status: "success", skill, version, digest });
      return context.json(uploaded, uploaded.replaced ? 200 : 201);
    })
    .post("/api/v1/admin/reload", async (context) => {
      const { skills, failed } = await watcher.reload({ afresh: true });
      return context.json({ loaded: skills.size, failed });
    })
    .get("/", (context) => context.redirect("/docs"))
    .get("/openapi.json", (context) => context.json(OPENAPI_DOCUMENT))
    .get("/docs", (context) => context.html(docsPage(watcher.now), 200, { "content-security-policy": DOCS_POLICY }))
    .notFound((context) => {
      const { method, path } = context.req;
      return refuse(
        context,
        badRequest(`There is no ${method} ${quoted(path)}`, "See /docs. MCP is served at /mcp.").findings,
        404,
      );
    })
    .onError((cause, context) => refuse(context, findingsIn(cause))) as Hono;
}
