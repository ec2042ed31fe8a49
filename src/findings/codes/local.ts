/** The `MCP_` codes are the ones that Hive's own client uses. */
export const localCodes = {
  MCP_INSTALL_FAILED: "A server could not be installed.",
  MCP_AUTH_MISSING: "A required credential has no value, or the server refused it.",
  MCP_CONNECT_TIMEOUT: "A server did not answer in time.",
  MCP_TOOL_NOT_FOUND: "No selected server has that tool.",
  MCP_PROTOCOL_MISMATCH: "A server speaks no protocol revision that the client knows.",
  MCP_VERSION_CONFLICT: "A version is not the one that is needed.",
  MCP_HEALTH_FAILED: "A server did not start, or did not list its tools.",
};
