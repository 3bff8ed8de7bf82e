export { checkUnits, checkUnitsInSteps, concernsPython } from "./check";
export type * from "./contract";
export { RULES } from "./list";
export { defineRule, type Report, type Rule, type RuleContext } from "./rule";
