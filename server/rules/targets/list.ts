import type { Rule } from "../rule";

export const TARGET_RULES: readonly Rule[] = [];
