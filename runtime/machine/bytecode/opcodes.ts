/**
 * An instruction is six words: the operation, three registers (`d` is written, `a` and `b` are read) and two
 * immediates (`m` and `n`). Only what is hot has an operation; all else is a `Step`.
 */
export enum Op {
  /** Runs closure `m`. */
  Step = 0,
  /** To `m`. */
  Jump = 1,
  /** To `m` if `a` is not zero, else to `n`. */
  Branch32 = 2,
  Branch64 = 3,
  Move = 4,
  /** `m` is the low word and `n` the high. */
  Constant = 5,
  /** Drops the top `m` bits of 32, and extends again. */
  NarrowSigned = 6,
  NarrowUnsigned = 7,
  /** From 32 bits to 64; `m` is -1 to extend the sign, or 0. */
  Widen = 8,
  Add32 = 9,
  Subtract32 = 10,
  Multiply32 = 11,
  Add64 = 12,
  Subtract64 = 13,
  Multiply64 = 14,
  /** These three serve both widths. */
  And = 15,
  Or = 16,
  Xor = 17,
  /** `m` is 1 for the remainder; `n` is 1 if signed. */
  Divide32 = 18,
  ShiftLeft32 = 19,
  /** `m` is -1 to extend the sign, or 0. */
  ShiftRight32 = 20,
  ShiftLeft64 = 21,
  ShiftRight64 = 22,
  /** `m` is 1 to invert the result. For `Less`, `n` is the sign bit if the operands are unsigned. */
  Equal32 = 23,
  Equal64 = 24,
  Less32 = 25,
  Less64 = 26,
  /** `m` is 1 to round to `float`. */
  AddFloat = 27,
  SubtractFloat = 28,
  MultiplyFloat = 29,
  DivideFloat = 30,
  EqualFloat = 31,
  LessFloat = 32,
  LessOrEqualFloat = 33,
  /** At `a + m`; `n` is the size, plus the alignment's mask shifted by 8. A store writes `b`. */
  LoadSigned8 = 34,
  LoadUnsigned8 = 35,
  LoadSigned16 = 36,
  LoadUnsigned16 = 37,
  Load32 = 38,
  Load64 = 39,
  LoadFloat = 40,
  Store8 = 41,
  Store16 = 42,
  Store32 = 43,
  Store64 = 44,
  StoreFloat = 45,
  /** Widens an unsigned byte that indexes a table. It counts as initialised if any of its bits is. */
  WidenIndex = 46,
  /** A comparison and a branch in one: to `m` if it holds, else to `n`. */
  BranchEqual32 = 47,
  BranchEqual64 = 48,
  BranchLess32 = 49,
  BranchLess64 = 50,
  BranchBelow32 = 51,
  BranchBelow64 = 52,
}

export const INSTRUCTION_WORDS = 6;
