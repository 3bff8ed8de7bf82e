export { OwnershipAnalysis } from "./analysis";
export { unitsIn } from "./calls/formats";
export type { Point } from "./context";
export type { Defect, MistakeKind, Use } from "./defects";
export * from "./explanations";
export * from "./holdings";
export type { Trail } from "./state";
export { contractProblemsIn } from "./stated";
export type { Event, Failure, Reference } from "./values";
