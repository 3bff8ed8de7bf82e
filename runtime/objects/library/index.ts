// The object layer for callers outside the runtime.
export type { Runtime } from "./attachment";
export type { Extracted } from "./conversion";
export * from "./kinds";
export { Misuse } from "./misuse";
export { Borrowed, Bound, type Keywords, Py, Reference, type Value } from "./references";
export * from "./result";
export { attach, Python } from "./token";
