import type { Rule } from "../rule";

export const USAGE_RULES: readonly Rule[] = [];
