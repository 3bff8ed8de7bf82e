export { isComparison } from "./arithmetic";
export * from "./graph";
export * from "./instructions";
export { lowerFunction } from "./lower";
export * from "./values";
