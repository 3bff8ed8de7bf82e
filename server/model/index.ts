export type { Callee, CallGraph, CallSite } from "./call-graph";
export * from "./definitions";
export * from "./hierarchy";
export { isSelf, type Meaning, type Part, type PathStep, partText } from "./meaning";
export { Model, type SlotFunction } from "./model";
export { append, initialisedModule, isGenerated, type Program } from "./program";
export type { Failure } from "./setup/discover";
export * from "./structs";
export * from "./trace";
