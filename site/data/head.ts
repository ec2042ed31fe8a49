import { createHash } from "node:crypto";

/** Runs before the first paint, so that neither the theme nor the parts that need scripts flash. */
export const EARLY_SCRIPT =
  '{const d=document.documentElement;d.classList.add("js");try{const t=localStorage.getItem("hive-mcp:theme");if(t)d.dataset.theme=t}catch{}}';

export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `script-src 'self' 'sha256-${createHash("sha256").update(EARLY_SCRIPT).digest("base64")}'`,
  ...["style-src", "img-src", "font-src", "connect-src", "worker-src", "form-action"].map((kind) => `${kind} 'self'`),
  "base-uri 'none'",
].join("; ");
