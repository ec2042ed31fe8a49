export interface ProcessLaunch {
  command: string;
  args: string[];
  /** The entry's own variables and credentials, and nothing of the caller's environment. */
  env: Record<string, string>;
  cwd?: string;
}
