export { type ExploreOptions, explore, ordinaryScenario } from "./explorer";
export { UnknownFocus } from "./focus";
export { reproduce } from "./reproduce";
export { generateScenario } from "./scenario";
