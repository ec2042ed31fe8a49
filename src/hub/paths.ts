import { statePath } from "../local/state/home.ts";

export const hubPaths = () => ({ token: statePath("hub", "token"), instances: statePath("hub", "instances") });
