// The typed tree. Implicit conversions are not nodes: each expression has its own type, before arrays decay.
import type { CType, FunctionType, Member } from "./ctype";
import type { Token, TokenRange } from "./token";

/** `builtin`: from a built-in header. `compiler`: such as `__builtin_expect`. `undeclared`: called without a declaration. */
export type Origin = "user" | "builtin" | "compiler" | "undeclared";

/** One object for all the declarations of a variable in a unit. */
export interface Variable {
  readonly kind: "variable";
  readonly name: string;
  type: CType;
  /** A `script` variable, at a snippet's top level, is stored like a static but initialised when its statement runs. */
  storage: "automatic" | "parameter" | "static" | "script";
  readonly linkage: "none" | "internal" | "external";
  readonly origin: Origin;
  readonly threadLocal: boolean;
  /** False if the unit has only `extern` declarations of it. */
  defined: boolean;
  initializer: Initializer | undefined;
  /** The name in its definition, else in its first declaration. */
  token: Token;
  /** From `__attribute__((cleanup(f)))`. */
  cleanup: FunctionSymbol | undefined;
  /** From `_Alignas` or an `aligned` attribute. */
  alignment: number | undefined;
}

/** One object for all the declarations of a function in a unit. */
export interface FunctionSymbol {
  readonly kind: "function";
  readonly name: string;
  type: FunctionType;
  linkage: "internal" | "external";
  origin: Origin;
  noReturn: boolean;
  /** The priorities of `__attribute__((constructor))` and `__attribute__((destructor))`. */
  runsAtLoad?: number;
  runsAtExit?: number;
  token: Token;
  definition: FunctionDefinition | undefined;
}

export interface Enumerator {
  readonly kind: "enumerator";
  readonly name: string;
  readonly type: CType;
  /** Undefined if it depends on something unknown. */
  readonly value: bigint | undefined;
  readonly origin: Origin;
  readonly token: Token;
}

export interface Typedef {
  readonly kind: "typedef";
  readonly name: string;
  readonly type: CType;
  readonly origin: Origin;
  readonly token: Token;
}

export type CSymbol = Variable | FunctionSymbol | Enumerator | Typedef;

/** A type as written in a cast, `sizeof` or `offsetof`. */
export interface TypeName extends TokenRange {
  readonly type: CType;
}

interface Typed extends TokenRange {
  readonly type: CType;
}

export type UnaryOperator = "+" | "-" | "~" | "!";
export type ArithmeticOperator = "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>";
export type ComparisonOperator = "==" | "!=" | "<" | "<=" | ">" | ">=";

/** Also a character constant. */
export interface IntegerLiteral extends Typed {
  readonly kind: "integer";
  readonly value: bigint;
}
export interface FloatLiteral extends Typed {
  readonly kind: "float";
  /** The nearest `double`. If the type is complex, it is the imaginary part. */
  readonly value: number;
}
export interface StringLiteral extends Typed {
  readonly kind: "string";
  /** The array's elements, without the terminator: UTF-8 bytes unless it is wide. */
  readonly units: readonly number[];
  readonly text: string;
}
export interface Name extends Typed {
  readonly kind: "name";
  readonly symbol: Variable | FunctionSymbol | Enumerator;
}
/** An undeclared name, or an argument that is not an expression (a type passed to a macro that was not found). */
export interface UnknownExpression extends Typed {
  readonly kind: "unknown";
  readonly name: string | undefined;
}
export interface MemberAccess extends Typed {
  readonly kind: "member";
  readonly object: Expression;
  readonly arrow: boolean;
  readonly name: string;
  /** The member, after the anonymous ones that hold it. Empty if it is not known. The name's token is `last`. */
  readonly path: readonly Member[];
}
/** `array` is the pointer or array operand, whichever side it was written on. */
export interface Subscript extends Typed {
  readonly kind: "subscript";
  readonly array: Expression;
  readonly index: Expression;
}
export interface Call extends Typed {
  readonly kind: "call";
  readonly callee: Expression;
  readonly arguments: readonly Expression[];
}
export interface Unary extends Typed {
  readonly kind: "unary";
  readonly operator: UnaryOperator;
  readonly operand: Expression;
}
export interface Dereference extends Typed {
  readonly kind: "dereference";
  readonly operand: Expression;
}
export interface AddressOf extends Typed {
  readonly kind: "address";
  readonly operand: Expression;
}
export interface Increment extends Typed {
  readonly kind: "increment";
  readonly step: 1 | -1;
  readonly prefix: boolean;
  readonly operand: Expression;
}
export interface Binary extends Typed {
  readonly kind: "binary";
  readonly operator: ArithmeticOperator | ComparisonOperator;
  readonly left: Expression;
  readonly right: Expression;
  /** The type that the operation is done in: the common type, a shift's promoted left type, or the pointer's. */
  readonly operandType: CType;
}
export interface Logical extends Typed {
  readonly kind: "logical";
  readonly operator: "&&" | "||";
  readonly left: Expression;
  readonly right: Expression;
}
export interface Assignment extends Typed {
  readonly kind: "assignment";
  /** Undefined for plain `=`. */
  readonly operator: ArithmeticOperator | undefined;
  readonly target: Expression;
  readonly value: Expression;
  readonly operandType: CType;
}
export interface Conditional extends Typed {
  readonly kind: "conditional";
  readonly condition: Expression;
  /** Undefined in GNU's `a ?: b`. */
  readonly whenTrue: Expression | undefined;
  readonly whenFalse: Expression;
}
export interface Comma extends Typed {
  readonly kind: "comma";
  readonly left: Expression;
  readonly right: Expression;
}
export interface Cast extends Typed {
  readonly kind: "cast";
  readonly typeName: TypeName;
  readonly operand: Expression;
}
/** `sizeof` or `_Alignof`. The operand is not evaluated. */
export interface Measure extends Typed {
  readonly kind: "sizeof" | "alignof";
  readonly measured: TypeName;
  readonly operand: Expression | undefined;
}
export interface OffsetOf extends Typed {
  readonly kind: "offsetof";
  readonly typeName: TypeName;
  /** The member, as accesses on an `unknown` expression of that type: `offsetof(T, a.b[1])` holds `‹T›.a.b[1]`. */
  readonly designator: Expression;
}
export interface CompoundLiteral extends Typed {
  readonly kind: "compound-literal";
  readonly initializer: Initializer;
}
/** GNU's `({ … })`. */
export interface StatementExpression extends Typed {
  readonly kind: "statement-expression";
  readonly block: Block;
}
export interface VaArg extends Typed {
  readonly kind: "va-arg";
  readonly list: Expression;
}
/** GNU's `&&label`. */
export interface LabelAddress extends Typed {
  readonly kind: "label-address";
  readonly label: string;
}

export type Expression =
  | IntegerLiteral
  | FloatLiteral
  | StringLiteral
  | Name
  | UnknownExpression
  | MemberAccess
  | Subscript
  | Call
  | Unary
  | Dereference
  | AddressOf
  | Increment
  | Binary
  | Logical
  | Assignment
  | Conditional
  | Comma
  | Cast
  | Measure
  | OffsetOf
  | CompoundLiteral
  | StatementExpression
  | VaArg
  | LabelAddress;

/**
 * An aggregate's initialiser with designators, omitted braces and overrides resolved: one entry for each member or
 * element given, in the order first written. What has no entry is zero. A braced scalar is just its expression.
 */
export interface InitializerList extends Typed {
  readonly kind: "list";
  /** False where the braces were left out, or the list was made by a designator such as `.a.b`. */
  readonly braced: boolean;
  readonly entries: readonly InitializerEntry[];
}
export interface InitializerEntry {
  /** Set for a record whose members are known. */
  readonly member: Member | undefined;
  /** The element's index, or the member's position. */
  readonly index: number;
  /** The `.` or `[` of the entry's designator. */
  readonly designator: Token | undefined;
  readonly value: Initializer;
}
export type Initializer = Expression | InitializerList;

export interface Declarator extends TokenRange {
  readonly symbol: CSymbol;
  readonly name: Token;
  /** The type as this declarator wrote it. */
  readonly type: CType;
  /** `last` is the last token before its `=`. */
  readonly initializer: Initializer | undefined;
}
/** At file scope or in a block; through the `;`. */
export interface Declaration extends TokenRange {
  readonly kind: "declaration";
  readonly specifiers: TypeName;
  readonly declarators: readonly Declarator[];
}
export interface Block extends TokenRange {
  readonly kind: "block";
  readonly statements: readonly Statement[];
}
export interface ExpressionStatement extends TokenRange {
  readonly kind: "expression";
  readonly expression: Expression;
}
export interface If extends TokenRange {
  readonly kind: "if";
  readonly condition: Expression;
  readonly whenTrue: Statement;
  readonly whenFalse: Statement | undefined;
}
export interface While extends TokenRange {
  readonly kind: "while" | "do";
  readonly condition: Expression;
  readonly body: Statement;
}
export interface For extends TokenRange {
  readonly kind: "for";
  readonly setup: Declaration | ExpressionStatement | undefined;
  readonly condition: Expression | undefined;
  readonly step: Expression | undefined;
  readonly body: Statement;
}
export interface Switch extends TokenRange {
  readonly kind: "switch";
  readonly subject: Expression;
  readonly body: Statement;
  readonly cases: readonly Case[];
}
/** `default` has no `value`; GNU's `case 1 ... 5` has a `through`. */
export interface Case extends TokenRange {
  readonly kind: "case";
  readonly value: Expression | undefined;
  readonly through: Expression | undefined;
  readonly statement: Statement;
}
export interface Labelled extends TokenRange {
  readonly kind: "label";
  /** Unique in its function: GNU's `__label__` names get a suffix. */
  readonly label: string;
  readonly statement: Statement;
}
export interface Goto extends TokenRange {
  readonly kind: "goto";
  /** An expression for GNU's `goto *p`. */
  readonly target: string | Expression;
}
export interface Return extends TokenRange {
  readonly kind: "return";
  readonly value: Expression | undefined;
}
export interface SimpleStatement extends TokenRange {
  readonly kind: "break" | "continue" | "empty" | "asm";
}
/** `EACH(x, list) { … }`, where `EACH` is a macro that was not found. The body may run any number of times. */
export interface UnknownLoop extends TokenRange {
  readonly kind: "unknown-loop";
  readonly head: Expression;
  readonly body: Statement;
}
/** Tokens that were not understood. Parsing goes on after them. */
export interface Broken extends TokenRange {
  readonly kind: "broken";
  readonly reason: string;
  /** It stands for a macro use that passed a limit. */
  readonly refused?: boolean;
  /** At the top level, the likely name of a function whose body is among the tokens, or of what held a refused use. */
  readonly definition?: Token;
}

export type Statement =
  | Declaration
  | Block
  | ExpressionStatement
  | If
  | While
  | For
  | Switch
  | Case
  | Labelled
  | Goto
  | Return
  | SimpleStatement
  | UnknownLoop
  | Broken;

export interface FunctionDefinition extends TokenRange {
  readonly kind: "function";
  readonly symbol: FunctionSymbol;
  readonly name: Token;
  readonly type: FunctionType;
  readonly specifiers: TypeName;
  readonly parameters: readonly Variable[];
  readonly body: Block;
  /** Syntax errors in it. Any at all mean that `body` is not the whole function. */
  readonly errors: readonly SyntaxProblem[];
}

export interface SyntaxProblem {
  readonly token: Token;
  readonly message: string;
}

export type Item = FunctionDefinition | Declaration | Broken;
export type Node = Item | Statement | Initializer;
