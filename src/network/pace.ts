import { setTimeout as sleep } from "node:timers/promises";

/** This many requests go to a host at once, so that a small registry never waits. */
const BURST = 5;
/** After this many failures in a row the host is down or refuses us, and its other requests are not sent. */
const MAX_FAILURES = 20;

export interface PacedRequest {
  host: string;
  /** The most requests that the host takes in any one minute. */
  perMinute: number;
  /** Resolves to whether the host answered. */
  send(): Promise<boolean>;
}

async function sendToOneHost(requests: PacedRequest[], deadline: number): Promise<void> {
  let failures = 0;
  let lastSent = 0;
  for (const [position, { perMinute, send }] of requests.entries()) {
    const due = position < BURST ? 0 : lastSent + 60_000 / (perMinute - BURST);
    if (failures === MAX_FAILURES || Math.max(due, Date.now()) > deadline) return;
    await sleep(Math.max(0, due - Date.now()));
    lastSent = Date.now();
    failures = (await send()) ? 0 : failures + 1;
  }
}

/** Sends each host its requests in order and within its rate limit. No host delays another. What is left when time is up is not sent. */
export async function sendPaced(requests: PacedRequest[], timeLimitMs: number): Promise<void> {
  const deadline = Date.now() + timeLimitMs;
  const hosts = [...new Set(requests.map(({ host }) => host))];
  const requestsTo = (host: string) => requests.filter((request) => request.host === host);
  await Promise.all(hosts.map((host) => sendToOneHost(requestsTo(host), deadline)));
}
