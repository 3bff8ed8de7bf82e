export { type BuiltinLayout, builtinLayout } from "./builtin-layouts";
export {
  type ApiFamily,
  type Availability,
  apiConstant,
  apiConstants,
  apiNames,
  availability,
  familyOf,
  isInLimitedApi,
} from "./catalogue";
export * from "./configuration";
export { type ApiDeclaration, apiDeclaration } from "./definitions";
export { apiFacts, subjectOf } from "./facts";
export { isKindOf } from "./facts/concrete-types";
export { LIMITED_MEMBERS, LIMITED_TWINS } from "./facts/limited-twins";
export { MEMBER_SUCCESSORS, PYTHON_2_NAMES, SUCCESSORS, type Successor } from "./facts/successors";
export type * from "./facts/types";
export * from "./formats";
export { Headers } from "./headers";
export { headerNoLongerImplied, isHiddenStruct, isUsableUnderLimit, limitedLevelOf } from "./limited";
export {
  abiEvidenceOf,
  type ExtensionOptions,
  hpyAbiOf,
  parseExtension,
  parseExtensionInSteps,
} from "./parse-extension";
export { type FieldLayout, fieldOffset, type StructLayout, structLayout, structSize } from "./struct-layout";
export * from "./type-layout";
