export const hubCodes = {
  HUB_TOOL_WITHHELD:
    "A server's tool, prompt or resource is new or differs from its record, so the hub does not offer it.",
  HUB_CONNECTION_LOST: "A server went away during a call, which may or may not have run.",
  HUB_CALL_TIMEOUT: "A server neither answered a call nor reported progress in time.",
  HUB_INPUT_UNSUPPORTED: "A server asked for input that this client cannot give, or did not give.",
  HUB_BAD_ARGUMENTS: "One of the hub's own tools was called with wrong arguments.",
  HUB_LOOP: "A request goes from hub to hub in a circle.",
  HUB_LISTEN_FAILED: "The hub cannot listen on the port.",
  HUB_TOKEN_UNSAFE: "The hub's token file is damaged, or other users can read it.",
  HUB_INSTANCE_NOT_FOUND: "No running hub has that id.",
};
