import { toolsDigest } from "../../contract/digest.node.ts";
import { scrubJson } from "../../contract/scrub.ts";
import { type Finding, FindingError, findingsOf } from "../../findings/finding.ts";
import type { Tool } from "../../formats/types.ts";
import type { LaunchPlan } from "../../mcp/address.ts";
import type { Listing } from "../../mcp/list.ts";
import { listVariants } from "../../mcp/list-variants.ts";
import { startAndList } from "../../mcp/start-and-list.ts";
import { confinerOf } from "../confine/confine.ts";
import { readSecrets } from "../secrets/read.ts";
import { fillSecrets } from "../servers/references.ts";
import { type InstalledServer, knownListing, runnableManifest, usersLaunch } from "../servers/servers.ts";
import { explainToUser, usesOAuth } from "./failure.ts";
import { withPlaceholders } from "./placeholders.ts";
import { recordedContract } from "./recorded-contract.ts";
import { storedTokens } from "./sign-in.ts";

/** The result of starting a server once. `signIn` means that it answered, but lists nothing until the user has signed in. */
type StartResult = { listing: Listing; milliseconds: number } | { signIn: true } | { failure: Finding };

interface StartOptions {
  /** In seconds. */
  timeout?: number;
  /** The command that takes a new value, without its `--set`. */
  retry?: string[];
}

const TIMEOUT_SECONDS = 30;
/** `npx`, `uvx` and `docker` may have to download the package first. */
const DOWNLOAD_TIMEOUT_SECONDS = 120;

/** How to start a server with the user's settings, and how long that may take. */
export async function startPlanOf(
  server: InstalledServer,
  seconds?: number,
): Promise<{ plan: LaunchPlan; timeoutMs: number }> {
  if (server.policyRefusal) throw new FindingError(server.policyRefusal);
  const { transport } = server;
  const secrets = await readSecrets(server);
  const withSecrets = <T>(value: T): T =>
    secrets.size > 0 ? scrubJson(value, (text) => fillSecrets(text, secrets)) : value;
  const values = withSecrets(server.values);
  const manifest = runnableManifest(server);
  const mayDownload = /^(npx|uvx|docker)$/.test(manifest[transport]?.command ?? "");
  const usual = Math.max(
    mayDownload ? DOWNLOAD_TIMEOUT_SECONDS : TIMEOUT_SECONDS,
    manifest.probe?.timeout_seconds ?? 0,
  );
  const confine = await confinerOf(server, values);
  return {
    plan: { manifest, transport, values, confine, customize: (launch) => withSecrets(usersLaunch(server, launch)) },
    timeoutMs: 1000 * (seconds ?? usual),
  };
}

/**
 * What the server offers only to capable clients. A contract says so, and the hub holds the server to it. Without one,
 * the server is asked when its tools are new. That it fails for such a client does not make it fail for all.
 */
async function variantsOf(server: InstalledServer, tools: Tool[], list: Parameters<typeof listVariants>[1]) {
  if (server.kind === "registry" && server.release.tools_digest)
    return (knownListing(server) ?? (await recordedContract(server))?.listing)?.variants;
  const known = knownListing(server);
  if (known?.variants && toolsDigest({ tools: known.tools }) === toolsDigest({ tools })) return known.variants;
  const variants = await listVariants(tools, list).catch(() => undefined);
  // An empty list says that the server has been asked.
  return server.kind === "registry" ? variants : (variants ?? []);
}

/** Starts an installed server, lists what it offers, and stops it. */
export async function listInstalled(
  server: InstalledServer,
  { timeout, retry }: StartOptions = {},
): Promise<StartResult> {
  try {
    const { plan, timeoutMs } = await startPlanOf(server, timeout);
    const authProvider = usesOAuth(server) ? storedTokens(server) : undefined;
    const { listing: plain, startMs: milliseconds } = await startAndList(plan, { timeoutMs, authProvider });
    const variants = await variantsOf(server, plain.tools, async (client) => {
      const seen = await startAndList(plan, { ...client, timeoutMs, authProvider });
      return seen.listing.tools;
    });
    const listing = { ...plain, ...(variants && { variants }) };
    if (server.kind !== "registry") return { listing, milliseconds };
    const known = knownListing(server);
    // A list that the server failed to give keeps its record.
    const kept = Object.fromEntries((listing.failed ?? []).map((list) => [list, known?.[list]]));
    return { listing: { ...(await withPlaceholders(server, known, listing)), ...kept }, milliseconds };
  } catch (cause) {
    const [finding] = findingsOf(cause) as [Finding];
    if (finding.code === "PROBE_AUTH_REQUIRED" && server.manifest.auth === "oauth") return { signIn: true };
    return { failure: explainToUser(server, finding, retry) };
  }
}
