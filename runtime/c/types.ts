// Making, measuring and comparing types, for LP64 on x86-64.
import type {
  ArrayType,
  CType,
  FloatType,
  FunctionType,
  IntegerRank,
  IntegerType,
  Member,
  PointerType,
  RecordDefinition,
  UnknownType,
  VoidType,
} from "./ctype";

const RANK_SIZES = { bool: 1, char: 1, short: 2, int: 4, long: 8, "long long": 8, int128: 16 } as const;
const RANKS: readonly string[] = Object.keys(RANK_SIZES);

export function integerType(rank: IntegerRank, signed: boolean): IntegerType {
  return { kind: "integer", rank, size: RANK_SIZES[rank], signed };
}

export const VOID: VoidType = { kind: "void" };
export const UNKNOWN: UnknownType = { kind: "unknown" };
export const BOOL = integerType("bool", false);
export const CHAR: IntegerType = { ...integerType("char", true), plainChar: true };
export const UNSIGNED_CHAR = integerType("char", false);
export const SHORT = integerType("short", true);
export const UNSIGNED_SHORT = integerType("short", false);
export const INT = integerType("int", true);
export const UNSIGNED_INT = integerType("int", false);
export const LONG = integerType("long", true);
export const UNSIGNED_LONG = integerType("long", false);
export const LONG_LONG = integerType("long long", true);
export const UNSIGNED_LONG_LONG = integerType("long long", false);
export const SIZE: IntegerType = { ...UNSIGNED_LONG, aliases: ["size_t"] };
export const FLOAT: FloatType = { kind: "float", size: 4 };
export const DOUBLE: FloatType = { kind: "float", size: 8 };
export const LONG_DOUBLE: FloatType = { kind: "float", size: 16 };
export const VOID_POINTER = pointerTo(VOID);

export function pointerTo(target: CType): PointerType {
  return { kind: "pointer", target };
}

export function arrayOf(element: CType, length: number | undefined): ArrayType {
  return { kind: "array", element, length };
}

export function functionType(result: CType, parameters: readonly CType[], variadic: boolean = false): FunctionType {
  const list = parameters.map((type) => ({ name: undefined, type }));
  return { kind: "function", result, parameters: list, variadic, prototyped: true };
}

export function unqualified<T extends CType>(type: T): T {
  if (!type.isConst && !type.isVolatile && !type.isAtomic) return type;
  return { ...type, isConst: false, isVolatile: false, isAtomic: false };
}

/** The type of an expression's value: arrays and functions become pointers. */
export function decay(type: CType): CType {
  if (type.kind === "array") return pointerTo(type.element);
  return type.kind === "function" ? pointerTo(type) : type;
}

/** The integer promotions. */
export function promote(type: CType): CType {
  return type.kind === "integer" && type.size < 4 ? INT : unqualified(decay(type));
}

/** The promotions of an argument that has no parameter type. */
export function promoteArgument(type: CType): CType {
  return type.kind === "float" && type.size < 8 && !type.complex ? DOUBLE : promote(type);
}

/** The usual arithmetic conversions. */
export function commonType(first: CType, second: CType): CType {
  const left = promote(first);
  const right = promote(second);
  if (!isArithmetic(left) || !isArithmetic(right)) return UNKNOWN;
  if (left.kind === "float" || right.kind === "float") {
    const floats = [left, right].filter((type) => type.kind === "float");
    const widest = floats.reduce((best, type) => (type.size > best.size ? type : best));
    return floats.some((type) => type.complex) ? { kind: "float", size: widest.size, complex: true } : widest;
  }
  const [lower, higher] = RANKS.indexOf(left.rank) < RANKS.indexOf(right.rank) ? [left, right] : [right, left];
  if (lower.signed === higher.signed || !higher.signed || higher.size > lower.size) return higher;
  return integerType(higher.rank, false);
}

export function isArithmetic(type: CType): type is IntegerType | FloatType {
  return type.kind === "integer" || type.kind === "float";
}

export function isScalar(type: CType): boolean {
  return isArithmetic(type) || type.kind === "pointer";
}

/** What a pointer points to, or an array holds. */
export function pointee(type: CType): CType | undefined {
  if (type.kind === "pointer") return type.target;
  return type.kind === "array" ? type.element : undefined;
}

/** The function that a function or function pointer calls. */
export function calledType(type: CType): FunctionType | undefined {
  const target = type.kind === "pointer" ? type.target : type;
  return target.kind === "function" ? target : undefined;
}

/** Whether the type was spelled through this typedef, or is the record that it names. */
export function isNamed(type: CType, name: string): boolean {
  return type.aliases?.includes(name) === true || (type.kind === "record" && type.record.typedefName === name);
}

/** Undefined if incomplete, unknown or of variable length. `void` and functions measure 1, as in GNU C. */
export function sizeOf(type: CType): number | undefined {
  switch (type.kind) {
    case "void":
    case "function":
      return 1;
    case "integer":
      return type.size;
    case "float":
      return type.complex ? type.size * 2 : type.size;
    case "pointer":
      return 8;
    case "array": {
      const element = sizeOf(type.element);
      return element === undefined || type.length === undefined ? undefined : element * type.length;
    }
    case "record":
      return type.record.size;
    case "unknown":
      return undefined;
  }
}

export function alignOf(type: CType): number {
  if (type.alignment) return type.alignment;
  if (type.kind === "array") return alignOf(type.element);
  if (type.kind === "record") return type.record.alignment;
  return type.kind === "float" ? type.size : (sizeOf(type) ?? 1);
}

/** The member, after the anonymous ones that hold it. */
export function findMember(record: RecordDefinition, name: string): readonly Member[] | undefined {
  for (const member of record.members ?? []) {
    if (member.name === name) return [member];
    if (member.name === undefined && member.type.kind === "record") {
      const inner = findMember(member.type.record, name);
      if (inner) return [member, ...inner];
    }
  }
  return undefined;
}

/** The offset of a path's last member from the start of its first one's record. */
export function pathOffset(path: readonly Member[]): number | undefined {
  let total = 0;
  for (const { offset } of path) {
    if (offset === undefined) return undefined;
    total += offset;
  }
  return path.length > 0 ? total : undefined;
}

/** C's compatibility, leaving qualifiers aside. An unknown type matches only one of the same name. */
export function sameType(left: CType, right: CType): boolean {
  switch (left.kind) {
    case "void":
      return right.kind === "void";
    case "integer":
      return (
        right.kind === "integer" &&
        left.rank === right.rank &&
        left.signed === right.signed &&
        !left.plainChar === !right.plainChar
      );
    case "float":
      return right.kind === "float" && left.size === right.size && !left.complex === !right.complex;
    case "pointer":
      return right.kind === "pointer" && sameType(left.target, right.target);
    case "array":
      return (
        right.kind === "array" &&
        sameType(left.element, right.element) &&
        (left.length === right.length || left.length === undefined || right.length === undefined)
      );
    case "function":
      return right.kind === "function" && sameSignature(left, right);
    case "record":
      return right.kind === "record" && sameRecord(left.record, right.record);
    case "unknown":
      return right.kind === "unknown" && left.aliases !== undefined && left.aliases.at(-1) === right.aliases?.at(-1);
  }
}

/** Also across units, where one header gives each unit a definition of its own. */
export function sameRecord(left: RecordDefinition, right: RecordDefinition): boolean {
  if (left === right) return true;
  const [here, there] = [left.token.spelling, right.token.spelling];
  if (here.file === there.file || left.tag !== right.tag) return false;
  if (left.tag !== undefined && (!left.members || !right.members)) return true;
  if (left.typedefName !== right.typedefName && left.tag === undefined) return false;
  return (left.builtin && right.builtin) || (here.file.path === there.file.path && here.start === there.start);
}

function sameSignature(left: FunctionType, right: FunctionType): boolean {
  if (!sameType(left.result, right.result)) return false;
  if (!left.prototyped || !right.prototyped) return true;
  return (
    left.variadic === right.variadic &&
    left.parameters.length === right.parameters.length &&
    left.parameters.every(({ type }, index) => sameType(type, right.parameters[index]?.type ?? UNKNOWN))
  );
}
