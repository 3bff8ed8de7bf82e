export { OwnershipAnalysis } from "./analysis";
export type { Defect, Mistake } from "./defects";
export * from "./formats";
export type { Trail } from "./state";
export type { Event, Failure, Reference } from "./values";
