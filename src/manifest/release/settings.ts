import { quoted } from "../../findings/text.ts";
import type { Credential, Manifest, ToolChange } from "../../formats/types.ts";
import { isAddress, isRequired, isSecret } from "../../launch/credentials.ts";

type Facts = Omit<ToolChange, "tool" | "subject">;

/** A change that gives the server something more of the user's. */
export const NEEDS_APPROVAL = { needs_maintainer: true, needs_consent: true } as const;

function changesToCredential(old: Credential | undefined, now: Credential): Facts[] {
  const name = now.env_var;
  // The server would receive the variable from any user who has exported it, so an optional one needs approval too.
  if (!old) {
    const text = `\`${name}\` is a new ${isRequired(now) ? "required" : "optional"} credential`;
    return [{ name, kind: "added", bump: isRequired(now) ? "major" : "patch", text, ...NEEDS_APPROVAL }];
  }
  const changes: Facts[] = [];
  if (isRequired(now) && !isRequired(old))
    changes.push({ name, kind: "changed", bump: "major", text: `\`${name}\` is now a required credential` });
  if (isSecret(old) && !isSecret(now))
    changes.push({
      name,
      kind: "changed",
      bump: "patch",
      text: `\`${name}\` is no longer a secret`,
      needs_maintainer: true,
    });
  if (isAddress(now) && now.default !== undefined && now.default !== old.default) {
    const text = `\`${name}\` now leads to ${quoted(now.default)} by default`;
    changes.push({ name, kind: "changed", bump: "patch", text, ...NEEDS_APPROVAL });
  }
  return changes;
}

function credentialChanges({ credentials: before = [] }: Manifest, { credentials: after = [] }: Manifest): Facts[] {
  const find = (list: Credential[], name: string) => list.find(({ env_var }) => env_var === name);
  return [
    ...after.flatMap((credential) => changesToCredential(find(before, credential.env_var), credential)),
    ...before
      .filter(({ env_var }) => !find(after, env_var))
      .map(
        ({ env_var: name }): Facts => ({ name, kind: "removed", bump: "patch", text: `\`${name}\` is no longer used` }),
      ),
  ];
}

function transportChanges({ transport: before }: Manifest, { transport: after }: Manifest): Facts[] {
  const dropped = before.supported.filter((name) => !after.supported.includes(name));
  const added = after.supported.filter((name) => !before.supported.includes(name));
  const changes = [
    ...dropped.map(
      (name): Facts => ({ name, kind: "removed", bump: "major", text: `the ${name} transport is dropped` }),
    ),
    ...added.map((name): Facts => ({ name, kind: "added", bump: "patch", text: `the ${name} transport is added` })),
  ];
  if (before.default === after.default) return changes;
  const text = `the default transport is now ${after.default} (was ${before.default})`;
  return [...changes, { name: after.default, kind: "changed", bump: "patch", text }];
}

/** A namespace is the first word of every tool's name, so any change to it renames the tools. */
function namespaceChanges(...manifests: [before: Manifest, after: Manifest]): Facts[] {
  const [old, now] = manifests.map(({ hive }) => hive?.tool_namespace?.replace(/(?<![_-])[_-]+$/, "") || undefined);
  if (old === now) return [];
  if (!now) return [{ kind: "removed", bump: "major", text: `tool names no longer start with \`${old}_\`` }];
  const text = `tool names now start with \`${now}_\`${old ? ` (was \`${old}_\`)` : ""}`;
  return [{ kind: old ? "changed" : "added", bump: "major", text }];
}

const RULES: [ToolChange["subject"], (before: Manifest, after: Manifest) => Facts[]][] = [
  ["credential", credentialChanges],
  ["transport", transportChanges],
  ["namespace", namespaceChanges],
];

/** The changes in a manifest that affect how users set up and call the server. */
export const settingChanges = (before: Manifest, after: Manifest): ToolChange[] =>
  RULES.flatMap(([subject, rule]) => rule(before, after).map((facts) => ({ tool: "", subject, ...facts })));
