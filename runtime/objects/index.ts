export * from "./builtins";
export * from "./core";
export { type Hooks, Python } from "./python";
export { builtinTypeByCName } from "./types/catalogue";
export { newMappingProxy } from "./types/dict";
export { exceptionDefinition } from "./types/exceptions";
export { extendList, sortList, TUPLE } from "./types/sequences";
export { isWeakProxy } from "./types/weakref";
