export const clientsCodes = {
  SELECTION_NOT_INSTALLED: "An agent's `mcp_registry.json` includes a server that is not installed.",
  SELECTION_OVER_BUDGET: "A server would take an agent past its `max_tools`, so it is left out.",
  AGENT_SEARCH_INCOMPLETE: "Part of a folder could not be searched for agents.",
  SNIPPET_WITHDRAWN: "A withdrawn server gets no snippet.",
  SNIPPET_DEPRECATED: "A snippet is for a deprecated server.",
  SNIPPET_OTHER_OS: "A snippet is for an operating system that the server does not list.",
  SNIPPET_SHARED_VARIABLE: "Two servers in one config read the same variable.",
  CLIENT_CANNOT_REACH: "A client has no way to connect to a server.",
  CLIENT_WOULD_EXPAND: "A launch holds text that a client would replace with one of your variables.",
};
