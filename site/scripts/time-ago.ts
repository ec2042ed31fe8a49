// The build writes dates and never reads the clock, so how long ago they were is added here.
const DAY = 24 * 3600 * 1000;
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

for (const time of document.querySelectorAll<HTMLTimeElement>("time[data-ago]")) {
  const days = Math.floor(Date.now() / DAY) - Math.floor(Date.parse(time.dateTime) / DAY);
  if (days >= 0) time.append(` (${relative.format(-days, "day")})`);
}

export {};
