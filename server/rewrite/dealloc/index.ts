export { clearWeakRefsFix, releaseFieldsFix, releaseTypeFix, untrackFix } from "./add-step";
export { deallocBaseFix } from "./base-dealloc";
export { dropLegacyFix } from "./drop-legacy";
export { keepExceptionFix, restoreExceptionFix } from "./keep-exception";
export { deallocFinalizerFix } from "./to-finalizer";
