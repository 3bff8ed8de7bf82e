export type { SimulationRequest } from "./request";
export { simulate } from "./simulate";
