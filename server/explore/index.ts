export { generateScenario } from "./scenario";
