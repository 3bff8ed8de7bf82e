export { useRawAllocator } from "./allocators";
export { cleanDestroy, type Remedy, remedyFor } from "./clean-destroy";
export * from "./dealloc";
export { applyEdits, buildFix, Editor, type FixPlan } from "./editor";
export { type Embedding, embedBase } from "./embed-base";
export { portTypeFix, staticTypeFix } from "./port/port-type";
export { Refusal, refuse } from "./refusal";
export * from "./style";
export * from "./syntax";
