export { HpyRuntime } from "./runtime";
export { SHIMS as HPY_SHIMS } from "./shims";
export type { InstancePolicy } from "./types/registry";
export { headerOf, MEMBER_STORAGE, scalarsOf } from "./types/struct-checks";
export { an } from "./wording";
