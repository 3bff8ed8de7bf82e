export { type ExploreOptions, explore } from "./explorer";
export { generateScenario } from "./scenario";
