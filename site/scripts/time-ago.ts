// The build writes dates and never reads the clock, so how long ago they were is added here.
import { dayNumber } from "../../src/formats/time.ts";

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

for (const time of document.querySelectorAll<HTMLTimeElement>("time[data-ago]")) {
  const days = dayNumber(new Date()) - dayNumber(time.dateTime);
  if (days >= 0) time.append(` (${relative.format(-days, "day")})`);
}
