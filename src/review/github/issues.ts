import type { Alert } from "./alerts.ts";
import { BOT, type GitHub, retrying } from "./client.ts";

const LABEL = "health";
const MARKER = /^<!-- registry-health entry=(\S+) spell=(\S+) -->/;

/** GitHub limits how fast issues can be created. The rest are opened on the following days. */
const MAX_OPENED = 30;

/** Keeps one open issue for each entry in trouble. `alerts` has every listed entry. */
export function syncIssues({ api, repo }: GitHub, alerts: ReadonlyMap<string, Alert>): Promise<void> {
  return retrying(async () => {
    const all = await api.paginate(api.issues.listForRepo, { ...repo, labels: LABEL, state: "all", per_page: 100 });
    const own = all.flatMap((issue) => {
      const [, name, incidentId] = MARKER.exec(issue.body ?? "") ?? [];
      return name && issue.user?.login === BOT.login && !issue.pull_request ? { ...issue, name, incidentId } : [];
    });

    for (const { name, number: issue_number, body } of own.filter(({ state }) => state === "open")) {
      const alert = alerts.get(name) ?? { want: "closed", reason: "The entry is no longer listed." };
      if (alert.want !== "closed") continue;
      // The note moves the marker off the first line. So a closed issue that starts with a marker was closed by a
      // person.
      const closed = { state: "closed", state_reason: "completed", body: `${alert.reason}\n\n${body}` } as const;
      await api.issues.update({ ...repo, issue_number, ...closed });
      await api.issues.createComment({ ...repo, issue_number, body: alert.reason });
    }

    let opened = 0;
    for (const [name, alert] of alerts) {
      if (alert.want !== "open") continue;
      const text = {
        title: alert.title,
        body: `<!-- registry-health entry=${name} spell=${alert.incidentId} -->\n\n${alert.body}`,
      };
      const earlier = own.filter((issue) => issue.name === name);
      const open = earlier.find(({ state }) => state === "open");
      // A person who closed the issue of this incident already knows about it, so it is not opened again.
      const isDismissed = earlier.some(({ incidentId }) => incidentId === alert.incidentId);
      if (open) {
        if (open.body !== text.body) await api.issues.update({ ...repo, issue_number: open.number, ...text });
      } else if (!isDismissed && opened++ < MAX_OPENED) await api.issues.create({ ...repo, ...text, labels: [LABEL] });
    }
  });
}
