import { deallocDecref } from "./destruction/dealloc-decref";
import { destroyRuntimeCall } from "./destruction/destroy-runtime-call";
import { baseNotEmbedded } from "./layout/base-not-embedded";
import type { Rule } from "./rule";

/** Every rule that `check` looks for, in the order of the documentation. */
export const RULES: readonly Rule[] = [deallocDecref, destroyRuntimeCall, baseNotEmbedded];
