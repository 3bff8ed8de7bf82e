export type { Callee, CallGraph, CallSite } from "./call-graph";
export * from "./definitions";
export * from "./hierarchy";
export * from "./layout";
export * from "./lineage";
export { isSelf, type Meaning, type Part, type PathStep, partText } from "./meaning";
export { Model, type SlotFunction } from "./model";
export {
  append,
  evaluatedNodes,
  initialisedModule,
  isGenerated,
  nodesOfKind,
  type Program,
  parentsIn,
  perDefinition,
} from "./program";
export type { Failure } from "./setup/discover";
export * from "./steps";
export * from "./structs";
export * from "./trace";
