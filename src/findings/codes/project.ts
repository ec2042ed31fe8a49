export const projectCodes = {
  PROJECT_NEEDS_SYNC: "A project's server is new or has changed, and does not run until you agree to it in `sync`.",
  PROJECT_SERVER_INVALID: "A server in `mcp_registry.json` has fields that do not go together.",
  PROJECT_SERVER_UNUSED: "A server is installed for a project, but its `mcp_registry.json` no longer names it.",
  PROJECT_SECRET_IN_FILE: "A secret is, or would be, written in a project's `mcp_registry.json`.",
  PROJECT_LOCK_INVALID: "A project's lock has a merge conflict, or names a release or a tree that cannot be right.",
  PROJECT_LOCK_OUTDATED: "`sync --frozen` would have to change a project's lock.",
};
