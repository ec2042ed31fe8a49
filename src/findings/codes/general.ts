export const generalCodes = {
  USAGE: "A command was given wrong arguments.",
  INTERNAL: "A fault in hive-mcp itself.",
  SYSTEM: "The operating system refused something, such as a write to a full disk.",
  FILE_UNREADABLE: "A file is missing or cannot be read.",
  FILE_ENCODING: "A file is not UTF-8.",
  LIMIT_EXCEEDED: "Input is larger or deeper than a stated limit.",
  JSON_SYNTAX: "A file is not valid JSON.",
  JSON_DUPLICATE_KEY: "A key is written twice in one object.",
  SCHEMA_MISSING_FIELD: "A required field is absent.",
  SCHEMA_UNKNOWN_FIELD: "A field is not part of the format.",
  SCHEMA_INVALID_VALUE: "A value has the wrong type, form or size.",
  REGISTRY_NOT_FOUND: "The folder is not a registry.",
};
