export const contractCodes = {
  CONTRACT_NOT_A_TOOL_LIST: "A file given to `diff` has no list of named tools.",
  CONTRACT_HIDDEN_TEXT: "Text that a model reads holds characters that a person does not see.",
  CONTRACT_HOSTILE_TEXT: "Text that a model reads tells it to work against the user.",
  CONTRACT_TOOL_NAME: "A model API refuses a tool's name.",
  CONTRACT_TOOL_SCHEMA: "A model API or an MCP client refuses a tool's schema.",
  CONTRACT_DUPLICATE_TOOL: "Two tools have one name.",
  CONTRACT_COSTLY_TOOL: "One tool takes up a large part of a context window.",
};
