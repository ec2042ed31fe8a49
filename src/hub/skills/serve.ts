import { statSync } from "node:fs";
import type { Hono } from "hono";
import { usageError } from "../../findings/finding.ts";
import { requireAllowed } from "../../local/policy.ts";
import { installedSkillsFolder } from "../../local/skills-home.ts";
import { absolutePath } from "../../local/state/home.ts";
import { isSkillFolder } from "../../skills/folder.ts";
import type { CallLog } from "../call-log.ts";
import type { Source, SourceContext } from "../source.ts";
import type { Calls } from "./calls.ts";
import { SkillWatcher } from "./skill-watcher.ts";

export interface SkillsOptions {
  /** A folder of skills, or one skill's. Left out, the installed ones are served. */
  skills?: string;
  allowUpload?: boolean;
  http?: number;
}

function folderOf({ skills, allowUpload, http }: SkillsOptions): string {
  if (allowUpload && http === undefined) throw usageError("Uploads come over HTTP", "Add --http PORT.");
  if (allowUpload) requireAllowed({ label: "an uploaded skill" });
  if (skills === undefined) return installedSkillsFolder();
  const folder = absolutePath(skills);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw usageError(`${folder} is not a folder`, "Give --skills the folder that holds your skills.");
  if (allowUpload && isSkillFolder(folder))
    throw usageError(`${folder} is one skill, so an upload has no place`, "Give --skills the folder above it.");
  return folder;
}

/** The skills as a source for the hub, and as its REST routes. */
export async function serveSkills(
  context: SourceContext,
  callLog: CallLog,
  options: SkillsOptions,
): Promise<{ source: Source; routes: Pick<Hono, "fetch"> }> {
  const watcher = new SkillWatcher(folderOf(options), context);
  await watcher.open();

  let made: Promise<Calls> | undefined;
  const calls = () => {
    made ??= import("./calls.ts").then(({ createCalls }) => createCalls(context.log, callLog));
    return made;
  };
  const source: Source = {
    name: "skills",
    offer: () => watcher.now.offer,
    async request(method, params, call) {
      const [{ answer }, ready] = await Promise.all([import("./requests.ts"), calls()]);
      return answer(watcher.now, ready, method, params, call);
    },
    async close() {
      watcher.close();
      (await made)?.close();
    },
  };

  let app: Promise<Hono> | undefined;
  const fetch = async ({ url, method, headers, body, signal }: Request) => {
    app ??= import("./rest.ts").then(async ({ restApi }) => restApi(watcher, await calls(), options.allowUpload));
    // The server's own stand-in for a request cannot be copied, which limiting a streamed body does.
    return (await app).fetch(new Request(url, { method, headers, body, signal, duplex: "half" } as RequestInit));
  };
  return { source, routes: { fetch } };
}
