import type { Alert } from "./alerts.ts";
import { BOT, type GitHub, retrying } from "./client.ts";

const LABEL = "health";
const MARKER = /^<!-- registry-health entry=(\S+) spell=(\S+) -->/;

/** GitHub limits how fast content is made. The rest are opened on the following days. */
const MOST_OPENED = 30;

/** Keeps one open issue for each entry in trouble. `alerts` has every listed entry. */
export function syncIssues({ api, repo }: GitHub, alerts: ReadonlyMap<string, Alert>): Promise<void> {
  return retrying(async () => {
    const all = await api.paginate(api.issues.listForRepo, { ...repo, labels: LABEL, state: "all", per_page: 100 });
    const own = all.flatMap((issue) => {
      const [, name, spell] = MARKER.exec(issue.body ?? "") ?? [];
      return name && issue.user?.login === BOT.login && !issue.pull_request ? { ...issue, name, spell } : [];
    });

    for (const { name, number: issue_number, body } of own.filter(({ state }) => state === "open")) {
      const alert = alerts.get(name) ?? { want: "closed", reason: "The entry is no longer listed." };
      if (alert.want !== "closed") continue;
      // The note displaces the marker, so that any closed issue that still has one was closed by a person.
      const closed = { state: "closed", state_reason: "completed", body: `${alert.reason}\n\n${body}` } as const;
      await api.issues.update({ ...repo, issue_number, ...closed });
      await api.issues.createComment({ ...repo, issue_number, body: alert.reason });
    }

    let opened = 0;
    for (const [name, alert] of alerts) {
      if (alert.want !== "open") continue;
      const text = {
        title: alert.title,
        body: `<!-- registry-health entry=${name} spell=${alert.spell} -->\n\n${alert.body}`,
      };
      const earlier = own.filter((issue) => issue.name === name);
      const open = earlier.find(({ state }) => state === "open");
      // Someone who closes the issue of a spell has heard of it.
      const isDismissed = earlier.some(({ spell }) => spell === alert.spell);
      if (open) {
        if (open.body !== text.body) await api.issues.update({ ...repo, issue_number: open.number, ...text });
      } else if (!isDismissed && opened++ < MOST_OPENED) await api.issues.create({ ...repo, ...text, labels: [LABEL] });
    }
  });
}
