export type { FailurePoint } from "./failures/injector";
export { advisingOnce, withMissingHeaders } from "./missing-headers";
export type { SimulationRequest } from "./request";
export type { Run } from "./run";
export { type PreparedRequest, prepare, simulate } from "./simulate";
export { retell, runTrial, type Trial } from "./trial";
