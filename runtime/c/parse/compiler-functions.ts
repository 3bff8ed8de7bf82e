// The functions that gcc knows without a declaration.
import type { CType, FunctionType } from "../ctype";
import * as types from "../types";

export interface CompilerFunction {
  readonly type: FunctionType;
  readonly noReturn?: boolean;
  /** For those that work on any type: the result is what the first argument points to. */
  readonly returnsPointee?: boolean;
}

const { BOOL, DOUBLE, FLOAT, INT, LONG, LONG_DOUBLE, UNSIGNED_INT, UNSIGNED_LONG, VOID, VOID_POINTER } = types;
const STRING = types.pointerTo(types.CHAR);

function typed(result: CType, ...parameters: readonly CType[]): CompilerFunction {
  return { type: types.functionType(result, parameters) };
}

/** Takes arguments of any type. */
function generic(result: CType): CompilerFunction {
  return { type: { ...types.functionType(result, []), prototyped: false } };
}

const BITS = "(clz|ctz|clrsb|ffs|popcount|parity)";
const OPERATION = "(add|sub|and|or|xor|nand)";

const FAMILIES: readonly (readonly [pattern: string, CompilerFunction])[] = [
  ["__builtin_expect", typed(LONG, LONG, LONG)],
  ["__builtin_expect_with_probability", typed(LONG, LONG, LONG, DOUBLE)],
  ["__builtin_(unreachable|trap|abort)", { ...typed(VOID), noReturn: true }],
  ["__builtin_(va_start|va_end|va_copy|prefetch|cpu_init)|__assume", generic(VOID)],
  [`__builtin_${BITS}`, typed(INT, UNSIGNED_INT)],
  [`__builtin_${BITS}ll?`, typed(INT, UNSIGNED_LONG)],
  ["__builtin_bswap16", typed(types.UNSIGNED_SHORT, types.UNSIGNED_SHORT)],
  ["__builtin_bswap32", typed(UNSIGNED_INT, UNSIGNED_INT)],
  ["__builtin_bswap64", typed(UNSIGNED_LONG, UNSIGNED_LONG)],
  ["__builtin_[su]?(add|sub|mul)l{0,2}_overflow(_p)?", generic(BOOL)],
  ["__builtin_alloca", typed(VOID_POINTER, UNSIGNED_LONG)],
  ["__builtin_(assume_aligned|return_address|frame_address)", generic(VOID_POINTER)],
  ["__builtin_(dynamic_)?object_size", typed(UNSIGNED_LONG, VOID_POINTER, INT)],
  ["__builtin_mem(cpy|move)", typed(VOID_POINTER, VOID_POINTER, VOID_POINTER, UNSIGNED_LONG)],
  ["__builtin_memset", typed(VOID_POINTER, VOID_POINTER, INT, UNSIGNED_LONG)],
  ["__builtin_memcmp", typed(INT, VOID_POINTER, VOID_POINTER, UNSIGNED_LONG)],
  ["__builtin_strlen", typed(UNSIGNED_LONG, STRING)],
  ["__builtin_strcmp", typed(INT, STRING, STRING)],
  ["__builtin_(inf|huge_val)", typed(DOUBLE)],
  ["__builtin_(inf|huge_val)f", typed(FLOAT)],
  ["__builtin_(inf|huge_val)l", typed(LONG_DOUBLE)],
  ["__builtin_nan", typed(DOUBLE, STRING)],
  ["__builtin_nanl", typed(LONG_DOUBLE, STRING)],
  ["__builtin_nanf", typed(FLOAT, STRING)],
  ["__builtin_(fabs|sqrt)", typed(DOUBLE, DOUBLE)],
  ["__builtin_(isnan|isinf|isinf_sign|isfinite|isnormal|signbit|fpclassify|cpu_supports)", generic(INT)],
  ["__builtin_is(greater|less|greaterequal|lessequal|lessgreater|unordered)", generic(INT)],
  [`__atomic_(load_n|exchange_n|fetch_${OPERATION}|${OPERATION}_fetch)`, { ...generic(LONG), returnsPointee: true }],
  ["__atomic_(store_n|load|store|exchange|clear|thread_fence|signal_fence)", generic(VOID)],
  ["__atomic_(compare_exchange(_n)?|test_and_set|always_lock_free|is_lock_free)", generic(BOOL)],
  [
    `__sync_(fetch_and_${OPERATION}|${OPERATION}_and_fetch|val_compare_and_swap|lock_test_and_set)`,
    { ...generic(LONG), returnsPointee: true },
  ],
  ["__sync_bool_compare_and_swap", generic(BOOL)],
  ["__sync_(synchronize|lock_release)", generic(VOID)],
];

const MATCHERS = FAMILIES.map(([pattern, known]) => [new RegExp(`^(?:${pattern})$`), known] as const);
const SYNTAX = /^__builtin_(offsetof|va_arg|types_compatible_p|choose_expr|constant_p)$/;

export function compilerFunction(name: string): CompilerFunction | undefined {
  return name.startsWith("__") ? MATCHERS.find(([pattern]) => pattern.test(name))?.[1] : undefined;
}

export function isCompilerFunction(name: string): boolean {
  return SYNTAX.test(name) || compilerFunction(name) !== undefined;
}
