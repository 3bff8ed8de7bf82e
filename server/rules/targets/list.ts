import type { Rule } from "../rule";
import { gilNotDeclared } from "./gil-not-declared";
import { noHpyEquivalent } from "./no-hpy-equivalent";
import { notInLimitedApi } from "./not-in-limited-api";
import { opaqueStructAccess } from "./opaque-struct-access";
import { racyBorrow } from "./racy-borrow";
import { racySharedState } from "./racy-shared-state";

export const TARGET_RULES: readonly Rule[] = [
  noHpyEquivalent,
  notInLimitedApi,
  opaqueStructAccess,
  racyBorrow,
  racySharedState,
  gilNotDeclared,
];
