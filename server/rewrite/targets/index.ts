export { accessorOf, useAccessor } from "./accessors";
export { declareGil } from "./declare-gil";
export { useLimitedCall } from "./limited-calls";
export { lockGlobals, lockObjects } from "./locking";
export { STRONG_TWINS, useStrongReference } from "./strong-references";
