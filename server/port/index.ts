export { comparable, compareRuns } from "./comparison";
export { type ModulePort, planModulePort, portableModules, type Refactoring, refactor, scopesAt } from "./port";
export { buildRequirementEdits, setupScriptEdits } from "./setuptools";
