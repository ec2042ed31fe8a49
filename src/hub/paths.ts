import { statePath } from "../local/home.ts";

export const hubPaths = () => ({ token: statePath("hub", "token"), instances: statePath("hub", "instances") });
