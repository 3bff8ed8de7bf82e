// A function as a control-flow graph of three-address instructions.
// Scalars, and structs that wrap one scalar, are values. Any other aggregate is handled by the address of its bytes.
import type { CType, FunctionType, Member } from "../ctype";
import type {
  ArithmeticOperator,
  ComparisonOperator,
  FunctionDefinition,
  FunctionSymbol,
  Node,
  StringLiteral,
  Variable,
} from "../tree";

/** A temporary, or a local whose address is never taken. It may be assigned more than once. */
export interface Register {
  readonly kind: "register";
  /** Its index in `IrFunction.registers`. */
  readonly id: number;
  readonly type: CType;
  readonly variable: Variable | undefined;
}
/** A number if the type is floating, else a bigint in the type's range. */
export interface Constant {
  readonly kind: "constant";
  readonly type: CType;
  readonly value: bigint | number;
  /** For a `long double` or a complex number, of which `value` is only the nearest `double`. */
  readonly bits?: bigint;
}
/** The address of a function, or of a variable with static storage. */
export interface GlobalAddress {
  readonly kind: "global";
  readonly type: CType;
  readonly symbol: Variable | FunctionSymbol;
}
export interface StringAddress {
  readonly kind: "string";
  readonly type: CType;
  readonly literal: StringLiteral;
}
export interface LabelValue {
  readonly kind: "label";
  readonly type: CType;
  readonly label: string;
}
export type Operand = Register | Constant | GlobalAddress | StringAddress | LabelValue;

/** Memory in the frame: an aggregate or address-taken local, a compound literal or an aggregate temporary. */
export interface Slot {
  /** Its index in `IrFunction.slots`. */
  readonly id: number;
  readonly type: CType;
  readonly variable: Variable | undefined;
  readonly node: Node;
}

/** `offset` bytes past `address`. */
export interface MemoryPlace {
  readonly kind: "memory";
  readonly address: Operand;
  readonly offset: number;
  readonly type: CType;
  /** The members that lead from `address` to it, outermost first. */
  readonly path: readonly Member[];
  readonly bitField: Member["bitField"];
  /** What its address must be a multiple of: less than the type's own inside a packed struct. */
  readonly alignment: number;
}

interface From {
  readonly node: Node;
}
interface Defines extends From {
  readonly target: Register;
}

/** Starts a statement, or a loop's condition or step: where a debugger pauses. */
export interface StatementMark extends From {
  readonly kind: "statement";
}
/** The variable is declared, and has no value yet. */
export interface Declare extends Defines {
  readonly kind: "declare";
}
/** `copy` keeps the type. `convert` changes it as C does, or wraps or unwraps a one-scalar struct. */
export interface Move extends Defines {
  readonly kind: "copy" | "convert";
  readonly source: Operand;
}
export interface UnaryInstruction extends Defines {
  readonly kind: "unary";
  readonly operator: "-" | "~";
  readonly source: Operand;
}
/** Both operands have one promoted type, but a shift's count is an `int`. A comparison gives an `int`. */
export interface BinaryInstruction extends Defines {
  readonly kind: "binary";
  readonly operator: ArithmeticOperator | ComparisonOperator;
  readonly left: Operand;
  readonly right: Operand;
}
/** `base + index * stride` bytes. The index is a `long`; the stride is negative for a subtraction. */
export interface ElementAddress extends Defines {
  readonly kind: "element";
  readonly base: Operand;
  readonly index: Operand;
  readonly stride: number;
}
export interface MemberAddress extends Defines {
  readonly kind: "member";
  readonly place: MemoryPlace;
}
/** The address of a slot. If the slot is not alive, it comes to life, uninitialised. A VLA's first use has `size`. */
export interface SlotAddress extends Defines {
  readonly kind: "slot";
  readonly slot: Slot;
  readonly size?: Operand;
}
/** The slot's scope ends. A return ends every slot's without saying so. */
export interface Release extends From {
  readonly kind: "release";
  readonly slot: Slot;
}
export interface Load extends Defines {
  readonly kind: "load";
  readonly place: MemoryPlace;
}
export interface Store extends From {
  readonly kind: "store";
  readonly place: MemoryPlace;
  readonly source: Operand;
}
export interface CopyBytes extends From {
  readonly kind: "copy-bytes";
  readonly place: MemoryPlace;
  /** An address. */
  readonly source: Operand;
  readonly size: number;
}
export interface ZeroBytes extends From {
  readonly kind: "zero-bytes";
  readonly place: MemoryPlace;
  readonly size: number;
}
/** A pair of these surrounds each read, write or update of an `_Atomic` object. */
export interface AtomicMark extends From {
  readonly kind: "atomic";
  readonly inside: boolean;
  readonly place: MemoryPlace;
}
export interface CallInstruction extends From {
  readonly kind: "call";
  readonly callee: Operand;
  /** Undefined if the callee's type is unknown. */
  readonly type: FunctionType | undefined;
  readonly arguments: readonly Operand[];
  /** After conversion. An aggregate's operand is its address, and the callee makes the copy. */
  readonly argumentTypes: readonly CType[];
  readonly resultType: CType;
  /** Undefined for `void`, and for an aggregate, which is written at `resultAddress`. */
  readonly target: Register | undefined;
  readonly resultAddress: Operand | undefined;
}
/** For an aggregate, `target` gets its address. */
export interface NextVariadic extends Defines {
  readonly kind: "va-arg";
  readonly list: Operand;
  readonly type: CType;
}
/** Something that was not understood. It may do anything with its inputs; if its node is `broken`, anything at all. */
export interface Opaque extends From {
  readonly kind: "opaque";
  readonly target: Register | undefined;
  readonly inputs: readonly Operand[];
  /** A clause in the user's names: "`FOO` is not declared". */
  readonly reason: string;
}

export type Instruction =
  | StatementMark
  | Declare
  | Move
  | UnaryInstruction
  | BinaryInstruction
  | ElementAddress
  | MemberAddress
  | SlotAddress
  | Release
  | Load
  | Store
  | CopyBytes
  | ZeroBytes
  | AtomicMark
  | CallInstruction
  | NextVariadic
  | Opaque;

export interface Jump extends From {
  readonly kind: "jump";
  readonly to: BasicBlock;
}
/** On whether a scalar is other than zero. `!`, `&&` and `||` have become edges. */
export interface Branch extends From {
  readonly kind: "branch";
  readonly condition: Operand;
  readonly whenTrue: BasicBlock;
  readonly whenFalse: BasicBlock;
}
export interface SwitchJump extends From {
  readonly kind: "switch";
  readonly subject: Operand;
  readonly cases: readonly { readonly low: bigint; readonly high: bigint; readonly to: BasicBlock }[];
  readonly otherwise: BasicBlock;
}
export interface ComputedJump extends From {
  readonly kind: "computed-jump";
  readonly address: Operand;
  readonly labels: ReadonlyMap<string, BasicBlock>;
}
/** At the function's closing brace, the node is its body. */
export interface Leave extends From {
  readonly kind: "return";
  readonly value: Operand | undefined;
}
/** After a call that never returns, or a jump that has nowhere to go. */
export interface Unreachable extends From {
  readonly kind: "unreachable";
}
export type Terminator = Jump | Branch | SwitchJump | ComputedJump | Leave | Unreachable;

export interface BasicBlock {
  /** Its index in `IrFunction.blocks`. */
  id: number;
  readonly instructions: Instruction[];
  terminator: Terminator;
}

export interface IrFunction {
  readonly definition: FunctionDefinition;
  /** What the caller passed. One that lives in a slot is copied there by instructions whose node is `definition`. */
  readonly parameters: readonly Register[];
  readonly registers: readonly Register[];
  readonly slots: readonly Slot[];
  /** The reachable blocks, in source order. The first is the entry. */
  readonly blocks: readonly BasicBlock[];
}
