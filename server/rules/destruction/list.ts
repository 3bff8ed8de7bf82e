import type { Rule } from "../rule";
import { deallocDecref } from "./dealloc-decref";
import { destroyRuntimeCall } from "./destroy-runtime-call";

export const DESTRUCTION_RULES: readonly Rule[] = [deallocDecref, destroyRuntimeCall];
