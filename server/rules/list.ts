import { DESTRUCTION_RULES } from "./destruction/list";
import { LAYOUT_RULES } from "./layout/list";
import { OWNERSHIP_RULES } from "./ownership/list";
import { REFERENCE_RULES } from "./references/list";
import type { Rule } from "./rule";
import { TARGET_RULES } from "./targets/list";
import { USAGE_RULES } from "./usage/list";

export const RULES: readonly Rule[] = [
  ...DESTRUCTION_RULES,
  ...REFERENCE_RULES,
  ...LAYOUT_RULES,
  ...OWNERSHIP_RULES,
  ...USAGE_RULES,
  ...TARGET_RULES,
];
