import type { Rule } from "../rule";
import { attachImbalance } from "./attach-imbalance";
import { borrowedInvalidated } from "./borrowed-invalidated";
import { borrowedRelease } from "./borrowed-release";
import { borrowedReturn } from "./borrowed-return";
import { detachedCall } from "./detached-call";
import { doubleRelease } from "./double-release";
import { errorWithoutException } from "./error-without-exception";
import { initAssumed } from "./init-assumed";
import { leak } from "./leak";
import { releaseBeforeStore } from "./release-before-store";
import { uncheckedDowncast } from "./unchecked-downcast";
import { uncheckedError } from "./unchecked-error";
import { uncheckedNull } from "./unchecked-null";
import { useAfterRelease } from "./use-after-release";

export const OWNERSHIP_RULES: readonly Rule[] = [
  leak,
  useAfterRelease,
  doubleRelease,
  borrowedRelease,
  borrowedReturn,
  borrowedInvalidated,
  releaseBeforeStore,
  uncheckedNull,
  uncheckedError,
  uncheckedDowncast,
  initAssumed,
  errorWithoutException,
  detachedCall,
  attachImbalance,
];
