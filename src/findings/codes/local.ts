export const localCodes = {
  INDEX_INVALID: "A file is not a registry index.",
  INDEX_STALE: "The index could not be fetched, so the last good one is used.",
  INDEX_UNAVAILABLE: "The index could not be fetched, and there is no earlier copy.",
  STATE_DAMAGED: "A file of the local state cannot be read. It is left as it is.",
  STATE_LOCKED: "Another command has held the lock on the local state for too long.",
  STATE_NEWER_FORMAT: "A newer hive-mcp wrote a file of the local state.",
};
