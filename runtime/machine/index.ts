export { historyOf } from "./block";
export * from "./contract";
export type { LeakScan } from "./leaks";
export { DEFAULT_LIMITS, type Limits } from "./limits";
export * from "./machine";
export { RaceDetector } from "./races/detector";
export * from "./stop";
export * from "./task";
export * from "./value";
