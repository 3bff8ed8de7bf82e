import type { Token, TokenRange } from "./token";

export type CType =
  VoidType | IntegerType | FloatType | PointerType | ArrayType | FunctionType | RecordType | UnknownType;

interface Qualified {
  readonly isConst?: boolean;
  readonly isVolatile?: boolean;
  readonly isAtomic?: boolean;
  /** The typedef names that this type was spelled through, outermost first. */
  readonly aliases?: readonly string[];
  /** From an `aligned` attribute on a typedef. */
  readonly alignment?: number;
}

export interface VoidType extends Qualified {
  readonly kind: "void";
}

export type IntegerRank = "bool" | "char" | "short" | "int" | "long" | "long long" | "int128";

export interface IntegerType extends Qualified {
  readonly kind: "integer";
  readonly rank: IntegerRank;
  readonly size: 1 | 2 | 4 | 8 | 16;
  readonly signed: boolean;
  /** `char` with no sign written, which is a type of its own. */
  readonly plainChar?: boolean;
  /** The tag of an enum, or "" if it has none. */
  readonly enumTag?: string;
}

export interface FloatType extends Qualified {
  readonly kind: "float";
  /** Of one component: 16 is `long double`. */
  readonly size: 2 | 4 | 8 | 16;
  readonly complex?: boolean;
}

export interface PointerType extends Qualified {
  readonly kind: "pointer";
  readonly target: CType;
}

export interface ArrayType extends Qualified {
  readonly kind: "array";
  readonly element: CType;
  /** Undefined for `[]`, and when `lengthExpression` is not a constant. */
  readonly length: number | undefined;
  /** The length of a variable-length array. */
  readonly lengthExpression?: import("./tree").Expression;
}

export interface FunctionType extends Qualified {
  readonly kind: "function";
  readonly result: CType;
  readonly parameters: readonly Parameter[];
  readonly variadic: boolean;
  /** False for `f()` and old-style definitions, whose arguments get the default promotions. */
  readonly prototyped: boolean;
  /** From `(` to `)`. */
  readonly parameterList?: TokenRange;
}

export interface Parameter {
  readonly name: Token | undefined;
  /** Arrays and functions have already become pointers. */
  readonly type: CType;
  readonly range?: TokenRange;
}

export interface RecordType extends Qualified {
  readonly kind: "record";
  /** Two record types of one unit are the same if this is the same object. */
  readonly record: RecordDefinition;
}

/** A type from a header that was not found, or the type of an expression that was not understood. */
export interface UnknownType extends Qualified {
  readonly kind: "unknown";
}

/** A struct or union. */
export interface RecordDefinition {
  readonly keyword: "struct" | "union";
  readonly tag: string | undefined;
  /** The first typedef that names it directly. */
  typedefName: string | undefined;
  readonly builtin: boolean;
  /** Undefined while incomplete. */
  members: readonly Member[] | undefined;
  /** Undefined while incomplete, or if a member's size is unknown. */
  size: number | undefined;
  alignment: number;
  /** Some of its body was not understood, or left out of a snippet, so `members` may lack entries. */
  partial: boolean;
  /** The `struct` or `union` keyword of its definition. */
  token: Token;
  /** From `{` to `}`. */
  body: TokenRange | undefined;
}

export interface Member {
  /** Undefined for an anonymous struct or union, and for a padding bit-field. */
  readonly name: string | undefined;
  readonly type: CType;
  readonly owner: RecordDefinition;
  /** Bytes from the start of `owner`; undefined after a member of unknown size. */
  readonly offset: number | undefined;
  /** Bits `shift` to `shift + width` of the little-endian integer at `offset`. */
  readonly bitField: { readonly shift: number; readonly width: number } | undefined;
  /** The name, or the first token of the declaration. */
  readonly token: Token;
  /** `*name[4]`. */
  readonly declarator: TokenRange;
  /** `const char`, shared by the members of one declaration. */
  readonly specifiers: TokenRange;
  /** Through the `;`. The members of one declaration share the object. */
  readonly declaration: TokenRange;
}
