export { HpyRuntime } from "./runtime";
export { SHIMS as HPY_SHIMS } from "./shims";
export type { InstancePolicy } from "./types/registry";
export { an } from "./wording";
