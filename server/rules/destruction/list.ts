import type { Rule } from "../rule";
import { deallocClobbersException } from "./dealloc-clobbers-exception";
import { deallocDecref } from "./dealloc-decref";
import { deallocFieldLeak } from "./dealloc-field-leak";
import { deallocMissingUntrack } from "./dealloc-missing-untrack";
import { deallocRuntimeCall } from "./dealloc-runtime-call";
import { deallocWeakrefs } from "./dealloc-weakrefs";
import { destroyRuntimeCall } from "./destroy-runtime-call";
import { heapTypeNotReleased } from "./heap-type-not-released";
import { legacyDeallocConflict } from "./legacy-dealloc-conflict";

export const DESTRUCTION_RULES: readonly Rule[] = [
  deallocDecref,
  deallocRuntimeCall,
  destroyRuntimeCall,
  legacyDeallocConflict,
  deallocFieldLeak,
  deallocMissingUntrack,
  heapTypeNotReleased,
  deallocWeakrefs,
  deallocClobbersException,
];
