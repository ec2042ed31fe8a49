export const auditCodes = {
  AUDIT_UNPINNED: "A client starts a package whose version, or whose dependencies, can change at any start.",
  AUDIT_LOOKALIKE: "A package or an address is not listed, and its name is very like that of one that is.",
  AUDIT_PLAIN_SECRET: "A client's config holds a secret in plain text. It is an error when git tracks the file.",
  AUDIT_TOOL_COLLISION: "Two servers in one client have a tool of the same name.",
  AUDIT_DUPLICATE: "The same server is set up more than once.",
  AUDIT_TOKEN_COST: "A client's tool definitions take a large part of the model's context.",
  AUDIT_INCOMPLETE: "The index or OSV could not be reached, so some checks were left out.",
};
