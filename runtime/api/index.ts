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
export type * from "./facts/types";
export { type FieldLayout, fieldOffset, type StructLayout, structLayout, structSize } from "./struct-layout";
export * from "./type-layout";
