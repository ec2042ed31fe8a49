import type { ToolChange } from "../../formats/types.ts";
import type { ReleaseState } from "./diff.ts";

const markedIn = ({ manifest }: ReleaseState): string[] =>
  manifest.tools.filter(({ read_only }) => read_only).map(({ name }) => name);

/**
 * The changes to a manifest's `read_only` marks. An agent that may only read gets every marked tool, so a maintainer
 * looks at a new mark, and at a marked tool that can be called in a new way.
 */
export function readOnlyChanges(before: ReleaseState, after: ReleaseState, toolChanges: ToolChange[]): ToolChange[] {
  const [old, now] = [markedIn(before), markedIn(after)];
  const change = (name: string, kind: ToolChange["kind"], text: string): ToolChange => ({
    tool: "",
    subject: "read_only",
    name,
    kind,
    bump: "patch",
    text: `\`${name}\` ${text}`,
    ...(kind !== "removed" && { needs_maintainer: true }),
  });
  const changesTo = (name: string) => toolChanges.filter(({ tool }) => tool === name);
  const isGone = (name: string) => changesTo(name).some(({ kind }) => kind === "removed");
  const hasNewSchema = (name: string) => changesTo(name).some(({ bump }) => bump === "minor" || bump === "major");
  return [
    ...now.filter((name) => !old.includes(name)).map((name) => change(name, "added", "is now marked read-only")),
    ...now
      .filter((name) => old.includes(name) && hasNewSchema(name) && !isGone(name))
      .map((name) => change(name, "changed", "has changed, and is still marked read-only")),
    ...old
      .filter((name) => !now.includes(name) && !isGone(name))
      .map((name) => change(name, "removed", "is no longer marked read-only")),
  ];
}
