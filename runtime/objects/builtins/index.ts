import { BYTEARRAY } from "./bytearray";
import { BYTES } from "./bytes";
import { COMPLEX } from "./complex";
import { FLOAT } from "./float";
import { BOOL, INT } from "./int";
import { MEMORYVIEW } from "./memoryview";
import { RANGE } from "./range";
import { FROZENSET, SET } from "./set";
import { STR } from "./str";

export const BUILTIN_TYPES = {
  str: STR,
  bytes: BYTES,
  bytearray: BYTEARRAY,
  int: INT,
  bool: BOOL,
  float: FLOAT,
  complex: COMPLEX,
  memoryview: MEMORYVIEW,
  set: SET,
  frozenset: FROZENSET,
  range: RANGE,
};

export { bitLength } from "../../c/exact";
export { newByteArray } from "./bytearray";
export { PyByteArray } from "./bytearray-storage";
export { newComplex } from "./complex";
export { PyComplex } from "./complex-storage";
export { asComplex, bytesFromObject, floatFromText, intFromText, isNumber, toFloat, toInt } from "./conversions";
export { raising } from "./define";
export { ERROR_HANDLERS, unicodeErrorBound } from "./error-handlers";
export { memoryViewOf, memoryViewOfBuffer, memoryViewOfMemory, PyMemoryView } from "./memoryview-storage";
// These need no `Python`. Call one that can fail inside `raising`.
export * as characters from "./pure/characters";
export { builtInCodecName, replacementFor } from "./pure/codecs";
export type { Complex } from "./pure/complex";
export { CodecFailure } from "./pure/failure";
export { copySign, decompose, floatToInteger, isNegative, libraryPower } from "./pure/float";
export { formatDouble, reprFloat } from "./pure/float-text";
export { integerFromBytes, integerToBytes, integerToFloat, ratioToFloat } from "./pure/integer";
export { integerWithPrefix, parseDouble, parseInteger } from "./pure/number-text";
export * as textAlgorithms from "./pure/text";
export { decodeUtf7 } from "./pure/utf7";
export { newRange, PyRange } from "./range";
export { newSet } from "./set-algebra";
export { PySet } from "./set-storage";
export { decodeBytes, decodeObject, decodeText, encodeStr, encodeText } from "./str";
export { ascii } from "./str-format";
