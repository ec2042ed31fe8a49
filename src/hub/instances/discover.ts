import { error, type Finding, FindingError } from "../../findings/finding.ts";
import { listed, quoted } from "../../findings/text.ts";
import { type PolicySubject, policyRefusal, requireAllowed } from "../../local/policy.ts";
import type { KnownListing } from "../../local/state/installation.ts";
import { isRunning } from "../../process/is-running.ts";
import type { Call } from "../call.ts";
import { ownerToken } from "../http/tokens.ts";
import { describeOwnTools, jsonResult, type OwnTool, runOwnTool } from "../own-tools.ts";
import type { ClientOptions } from "../servers/lane.ts";
import { Lanes } from "../servers/lanes.ts";
import { offerOf, type Timing } from "../servers/upstream.ts";
import type { Source, SourceContext } from "../source.ts";
import { answers, type Instance, isAnnounced, liveInstances } from "./announcements.ts";

const POLL_MS = 500;

interface Connected {
  instance: Instance;
  lanes: Lanes;
  listing?: KnownListing;
}

function notFound(wanted: string, live: Instance[], matches = 0): FindingError {
  const choices = live.map(({ id, name }) => `${id} (${name})`);
  return new FindingError(
    error("HUB_INSTANCE_NOT_FOUND", {
      what:
        matches > 1 ? `${matches} running hubs are called ${quoted(wanted)}` : `No running hub is ${quoted(wanted)}`,
      why: "It takes one hub's id, name or folder.",
      fix:
        live.length > 0
          ? `Choose ${listed(choices, "or")}.`
          : "Start one in the project: hive-mcp serve --agent . --http 0",
    }),
  );
}

const asPolicySubject = ({ name, policies = [] }: Instance): PolicySubject => ({
  label: `the hub ${quoted(name)}`,
  obeys: policies,
});

function connectToHub(instance: Instance, timing: Timing, context: SourceContext): Connected {
  const explain = (finding: Finding) => ({
    ...finding,
    what: `The hub ${quoted(instance.name)} (http): ${finding.what}`,
  });
  async function open(client: ClientOptions) {
    if (!(await answers(instance))) throw notFound(instance.id, await liveInstances());
    const { connect } = await import("../../mcp/connect.ts");
    return connect(
      { transport: "http", url: instance.url, headers: { authorization: `Bearer ${ownerToken()}` } },
      client,
    );
  }
  function update(seen: Partial<KnownListing>): void {
    connected.listing = { tools: [], ...connected.listing, ...seen };
    context.changed();
  }
  const connected: Connected = {
    instance,
    lanes: new Lanes(
      {
        connect: open,
        hidesRoots: () => false,
        hooksFor: () => ({ hasKnownList: () => connected.listing !== undefined, onListed: update, explain }),
      },
      timing,
      context,
    ),
  };
  return connected;
}

/** Two tools that find the running HTTP hubs and choose one, and then all that the chosen one offers. */
export function discoverSource(context: SourceContext, timing: Timing): Source {
  let connected: Connected | undefined;

  function moveTo(next: Connected | undefined): void {
    void connected?.lanes.close();
    connected = next;
    context.changed();
  }

  setInterval(() => {
    if (!connected) return;
    const { instance } = connected;
    const refusal = policyRefusal(asPolicySubject(instance));
    if (!refusal && isRunning(instance.pid) && isAnnounced(instance)) return;
    context.log(refusal ? "policy_refused" : "instance_gone", refusal ?? instance);
    moveTo(undefined);
  }, POLL_MS).unref();

  async function connectTo(wanted: string, call: Call): Promise<object> {
    const live = await liveInstances();
    const [instance, ...others] = live.filter(({ id, name, folder }) => [id, name, folder].includes(wanted));
    if (!instance || others.length > 0) throw notFound(wanted, live, others.length + 1);
    requireAllowed(asPolicySubject(instance));
    const next = connectToHub(instance, timing, context);
    await next.lanes.start(call);
    // Change notifications come over this connection, so it must stay open.
    if (call.peer) next.lanes.retain(call.peer);
    moveTo(next);
    return { connected: instance, tools: next.listing?.tools.map(({ name }) => name) };
  }

  const tools: OwnTool[] = [
    {
      name: "instances_list",
      description: "List the hubs that are running on this machine, one for each project.",
      parameters: {},
      readOnly: true,
      async run() {
        const live = await liveInstances();
        return jsonResult({
          instances: live.map((each) => ({ ...each, connected: each.id === connected?.instance.id })),
        });
      },
    },
    {
      name: "instances_connect",
      description: "Use the tools of one running hub, in place of those of the one before.",
      parameters: { id: { type: "string", description: "Its id, name or folder, from instances_list" } },
      required: ["id"],
      run: async ({ id }: { id: string }, call) => jsonResult(await connectTo(id, call)),
    },
  ];

  function lanes(): Lanes {
    if (connected) return connected.lanes;
    throw notFound("connected", []);
  }

  return {
    name: "instances",
    offer: () => ({
      ...offerOf(connected?.listing),
      tools: [...describeOwnTools(tools), ...(connected?.listing?.tools ?? [])],
    }),
    request: (method, params, call) =>
      method === "tools/call" && tools.some(({ name }) => name === params.name)
        ? runOwnTool(tools, params, call)
        : lanes().request(method, params, call),
    subscribe: (uri, updated, peer) => lanes().subscribe(uri, updated, peer),
    close: () => connected?.lanes.close("now"),
  };
}
