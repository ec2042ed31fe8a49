import { ADAPTERS } from "../../src/ecosystems/adapters.ts";
import type { IndexEntry } from "../../src/formats/types.ts";
import type { Runtime, SearchDocument } from "../../src/search/documents.ts";

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** "2 Jan 2027", in UTC, and the same whatever the locale of the machine. */
export function dayOf(time: string | number): string {
  const date = new Date(time);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]} ${date.getUTCFullYear()}`;
}

/** "950", "4.2k", "31k", "1.3M" */
export function roughly(count: number): string {
  const [unit, suffix] = count >= 999_500 ? [1e6, "M"] : count >= 1000 ? [1e3, "k"] : [1, ""];
  const units = count / unit;
  return `${Number(units.toFixed(units < 10 ? 1 : 0))}${suffix}`;
}

/** Rounded down, so that only a clean record reads 100%. */
export const percent = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

/** "ai-and-memory" is "AI and memory". */
export const categoryLabel = (category: string): string =>
  category.replaceAll("-", " ").replace(/\b(ai|api)\b|^./g, (start) => start.toUpperCase());

export const RUNTIME_LABELS: Record<Runtime, string> = {
  ...Object.fromEntries(Object.values(ADAPTERS).map(({ runtime }) => [runtime.id, runtime.label])),
  remote: "Remote",
  other: "Other",
};

export const TRANSPORT_LABELS = { stdio: "stdio", http: "Streamable HTTP", sse: "SSE", unix: "Unix socket" };

/** "Node.js, over stdio" */
export const runsAs = ({ runtime, transports }: SearchDocument): string =>
  `${RUNTIME_LABELS[runtime]}, over ${transports.map((transport) => TRANSPORT_LABELS[transport]).join(" or ")}`;

export const SYSTEM_LABELS = { linux: "Linux", macos: "macOS", windows: "Windows" };

export const TIERS = {
  official: { label: "Official", meaning: "The registry's own maintainers look after the server." },
  verified: {
    label: "Verified",
    meaning: "A maintainer has confirmed who publishes it, and that it has stayed healthy.",
  },
  community: {
    label: "Community",
    meaning: "The entry passed the registry's checks. Nobody has reviewed the server's code.",
  },
};

/** An entry's tier, without any claim that has stopped being true. */
export function tierOf({ status, withdrawn, health }: IndexEntry): { label: string; meaning: string } {
  if (withdrawn) return { label: "Withdrawn", meaning: "Its earlier tier no longer holds." };
  const { label } = TIERS[status];
  if (health.state === "passing" || status === "official") return TIERS[status];
  return status === "verified"
    ? { label, meaning: "A maintainer has confirmed who publishes it. That says nothing of its health today." }
    : { label, meaning: "Nobody has reviewed the server's code." };
}

/** Two letters that stand for an entry in its cell. */
export function monogram(title: string): string {
  const all = title.match(/[\p{L}\p{N}]+/gu) ?? ["?"];
  const telling = all.filter((word) => !/^(mcp|server)$/i.test(word));
  const [first = [], second] = (telling.length > 0 ? telling : all).map((word) => [...word]);
  const initial = first[0]?.toUpperCase() ?? "";
  if (/\p{Script=Han}/u.test(initial)) return initial;
  return initial + (second?.[0]?.toUpperCase() ?? first[1]?.toLowerCase() ?? "");
}
