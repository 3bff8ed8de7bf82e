export { declaresStaticTypePart, isOpaque, isStaticTypePart, namesOpaqueStruct } from "./hidden-structs";
export { GAP_CAUSES, type GapCause, gapCauseOf } from "./hpy-causes";
export { type GapUse, type HpyGap, hpyGaps } from "./hpy-gaps";
export { phasesOf } from "./phases";
export { racyBorrows } from "./racy-borrows";
export { type StateUse, type UnguardedState, unguardedState } from "./unguarded-state";
