export { attachFix, restoreAttachmentFix } from "./attachment";
export { errorCheckFix, nullCheckFix, typeCheckFix } from "./checks";
export { dropCallFix, dropReleaseFix, returnNewFix, takeBeforeGivingFix } from "./debts";
export { leftoverFix } from "./leftovers";
export { holdFix, releaseFix } from "./releases";
export { setRefFix, storeFirstFix } from "./stores";
