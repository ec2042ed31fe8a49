import type { Context } from "hono";
import { error, FindingError } from "../../findings/finding.ts";
import { readArchive } from "../../skills/archive.ts";
import { digestOf } from "../../skills/files.ts";
import { placeSkill } from "../../skills/place.ts";
import { summaryOf } from "../../skills/skill.ts";
import { badRequest } from "./rest-errors.ts";
import type { SkillWatcher } from "./skill-watcher.ts";

export const uploadIsOff = (): FindingError =>
  new FindingError(
    error("SKILL_UPLOAD_OFF", {
      what: "Uploading is off",
      why: "An uploaded skill is new code that this machine runs.",
      fix: "Start the hub with --allow-upload.",
    }),
  );

async function archiveIn({ req }: Context): Promise<Buffer> {
  const file = (await req.formData().catch(() => undefined))?.get("file");
  if (file && typeof file !== "string") return Buffer.from(await file.arrayBuffer());
  throw badRequest('The request has no file in the form field "file"', "Send it as with: curl -F file=@my-skill.zip");
}

/** Installs the request's ZIP, which is served by the time that this returns. */
export async function upload(context: Context, watcher: SkillWatcher) {
  const files = await readArchive(await archiveIn(context));
  const overwrite = /^(true|1)$/i.test(context.req.query("overwrite") ?? "");
  const overwriteHint = "Add ?overwrite=true to replace it.";
  const { definition, replaced, findings } = placeSkill(files, watcher.folder, { overwrite, overwriteHint });
  await watcher.reload();
  return { status: "success", ...summaryOf(definition), replaced, digest: digestOf(files), findings };
}
