import { agentToken, ownerToken } from "../../hub/http/tokens.ts";
import { readAgent } from "../../local/agents.ts";
import type { Outcome } from "../outcome.ts";

export function run({ agent }: { agent?: string }): Outcome {
  const folder = agent === undefined ? undefined : readAgent(agent).folder;
  const token = folder === undefined ? ownerToken() : agentToken(ownerToken(), folder);
  return { json: { token, agent: folder }, text: () => token };
}
