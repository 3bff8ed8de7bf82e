export type { FailurePoint } from "./failures/injector";
export type { SimulationRequest } from "./request";
export { prepare, simulate } from "./simulate";
export { runTrial, type Trial } from "./trial";
