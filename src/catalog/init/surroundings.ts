import { existsSync } from "node:fs";
import { execa } from "execa";
import { describeNpmPackage } from "../../ecosystems/npm/lookup.node.ts";
import { githubOwner, repositoryAddress } from "../../ecosystems/repository.ts";
import { readJsonDocument } from "../../formats/files.node.ts";
import { isObject } from "../../formats/json-value.ts";
import { readSettings } from "../../formats/registry-folder.node.ts";

async function gitSetting(name: string, cwd = "."): Promise<string | undefined> {
  const { stdout } = await execa("git", ["config", "--get", name], { cwd, reject: false, timeout: 10_000 });
  return stdout || undefined;
}

/**
 * Reads the user's identity from git. The GitHub login comes from `github.user`, a no-reply address or the owner of the
 * fork.
 */
export async function describeUser(root: string | undefined): Promise<{ login?: string; email?: string }> {
  const [named, email = "", origin] = await Promise.all(
    ["github.user", "user.email", "remote.origin.url"].map((name) => gitSetting(name, root)),
  );
  const [upstreamOwner = ""] = readSettings(root).repository.split("/");
  const forkOwner =
    root && githubOwner(origin)?.toLowerCase() !== upstreamOwner.toLowerCase() ? githubOwner(origin) : undefined;
  return {
    login: named ?? /^(?:\d+\+)?([\w-]+)@users\.noreply\.github\.com$/.exec(email)?.[1] ?? forkOwner,
    email: /^[\w.+-]+@[\w-]+(\.[\w-]+)+$/.exec(email)?.[0],
  };
}

/** Reads the package.json and the git remote of the working folder. */
export async function describeProject() {
  const { value } = existsSync("package.json") ? readJsonDocument("package.json") : { value: undefined };
  const described = describeNpmPackage(value);
  return {
    ...described,
    name: isObject(value) && typeof value.name === "string" ? value.name : undefined,
    repository: described.repository ?? repositoryAddress(await gitSetting("remote.origin.url")),
  };
}
