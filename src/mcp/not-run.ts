import { error, type Finding } from "../findings/finding.ts";

/** This machine could not start the server, which does not mean that the server is broken. */
export const notRun = (what: string, fix: string, detail?: string): Finding =>
  error("PROBE_NOT_RUN", { what, why: "Nothing is known about whether it works.", detail, fix });
