export { GAP_CAUSES, type GapCause, gapCauseOf } from "./hpy-causes";
export { type GapUse, type HpyGap, hpyGaps } from "./hpy-gaps";
