export { isHostile } from "./lint.ts";
