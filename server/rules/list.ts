import { DESTRUCTION_RULES } from "./destruction/list";
import { LAYOUT_RULES } from "./layout/list";
import { REFERENCE_RULES } from "./references/list";
import type { Rule } from "./rule";

export const RULES: readonly Rule[] = [...DESTRUCTION_RULES, ...REFERENCE_RULES, ...LAYOUT_RULES];
