export { variableIn } from "./c-data";
export { type Formula, formulaFor } from "./expressions";
export { Inspector, reasonOf } from "./inspector";
export { countOf } from "./objects";
export { declaredBy, isDefinitionTable, isWritten, localsOf, scopesOf } from "./scopes";
export { note, objectValue, type Part, placeText, Refusal, type Shown, type Value } from "./value";
