export { passContextFix } from "./context-parameter";
export * from "./field-copies";
export * from "./field-puns";
export * from "./field-stores";
export { registerGlobalsFix, type Unregistered } from "./globals";
export { keepReferenceFix } from "./keep-reference";
export { synchroniseFix } from "./synchronise";
export { type Unvisited, visitFieldsFix } from "./visits";
