import type { SourceFile } from "../../report";
import type { BinaryOperator, Comparison, Literal, Range, UnaryOperator } from "../syntax/ast";

/** As for `compile`: statements, an expression, or statements as if typed at the prompt. */
export type Mode = "exec" | "eval" | "single";

export interface Label {
  position: number;
}

/** One of a frame's variables. A `cell` or `free` one holds a cell, which holds the value. */
export interface Variable {
  readonly name: string;
  readonly storage: "local" | "cell" | "free";
  index: number;
}

export interface FunctionTemplate {
  readonly code: Code;
  /** For each of the code's free variables, the defining frame's cell. */
  readonly closure: readonly Variable[];
  /** Which of these lie on the stack, in this order: a tuple, a dict and a dict. */
  readonly defaults: boolean;
  readonly keywordDefaults: boolean;
  readonly annotations: boolean;
}

/**
 * The instructions of a stack machine, with their operands. It is close to CPython 3.11's on purpose: a value dies
 * when it leaves the stack, so the same stack gives the same order of deaths. Depths count from 1 at the top.
 */
export interface Operands {
  /** Begins a statement or a turn of a loop: where threads switch and the collector runs. */
  tick: undefined;
  unsupported: string;
  constant: Literal;
  pop: undefined;
  /** `pop`, for an interactive statement, which shows its value. */
  display: undefined;
  copy: number;
  swap: number;

  loadVariable: Variable;
  storeVariable: Variable;
  deleteVariable: Variable;
  loadCell: Variable;
  /** A free variable in a class body, which the class's namespace may hide. */
  loadClassVariable: Variable;
  loadGlobal: string;
  storeGlobal: string;
  deleteGlobal: string;
  loadName: string;
  storeName: string;
  deleteName: string;
  setUpAnnotations: undefined;

  loadAttribute: string;
  storeAttribute: string;
  deleteAttribute: string;
  loadItem: undefined;
  storeItem: undefined;
  deleteItem: undefined;
  unary: UnaryOperator;
  binary: BinaryOperator;
  inPlace: BinaryOperator;
  compare: Comparison;

  buildTuple: number;
  buildList: number;
  buildSet: number;
  buildDict: number;
  buildSlice: undefined;
  buildString: number;
  format: { readonly conversion: string | undefined; readonly spec: boolean };
  /** These three take the depth of the container, once the item is off the stack. */
  listAppend: number;
  setAdd: number;
  dictAdd: number;
  listExtend: undefined;
  setUpdate: undefined;
  dictUpdate: undefined;
  mergeKeywords: undefined;
  listToTuple: undefined;
  unpack: { readonly before: number; readonly after: number | undefined };

  /** Refuses a version that has no `match`. */
  beginMatch: undefined;
  /** These three leave their operands on the stack. */
  length: undefined;
  matchKind: "Sequence" | "Mapping";
  /** This and `matchClass` give a tuple of the values to match next, or `None`. */
  matchKeys: undefined;
  matchClass: { readonly positional: number; readonly keywords: readonly string[] };
  withoutKeys: undefined;

  jump: Label;
  branch: { readonly when: boolean; readonly to: Label };
  /** Leaves the value on the stack if it jumps. */
  shortCircuit: { readonly when: boolean; readonly to: Label };
  iterate: undefined;
  advance: Label;
  return: undefined;
  yield: undefined;
  resume: undefined;
  delegate: undefined;
  /** Takes the name of the special method that gave the object, if one did. */
  awaitable: { readonly source?: string };
  iterateAsync: undefined;
  advanceAsync: undefined;

  /** Until `endTry`, an exception cuts the stack to its present depth less `drop`, and lands on it at `handler`. */
  beginTry: { readonly handler: Label; readonly drop: number };
  endTry: undefined;
  endHandler: undefined;
  matchException: Label;
  /** These serve `except*`. Under their operands lie the exception, a list of those kept, one of those raised, and the rest. */
  matchGroup: Label;
  setAside: undefined;
  endGroup: undefined;
  /** Gives an annotation's text in place of the error that it raised, in a version that would not have evaluated it yet. */
  postponeAnnotation: string;
  raise: 0 | 1 | 2;
  reraise: undefined;
  loadBuiltin: "AssertionError" | "StopAsyncIteration" | "__build_class__";
  enterWith: { readonly async: boolean };
  exitWith: undefined;

  makeFunction: FunctionTemplate;
  /** The last arguments are named by `keywords`. */
  call: { readonly count: number; readonly keywords: readonly string[] };
  callUnpacked: { readonly keywords: boolean };

  import: { readonly name: string; readonly level: number; readonly names: readonly string[] };
  importFrom: string;
  importAll: undefined;
}

export type Opcode = keyof Operands;

export interface Instruction<K extends Opcode = Opcode> {
  readonly opcode: K;
  readonly operand: Operands[K];
  readonly range: Range;
}

export interface Signature {
  readonly positional: number;
  readonly positionalOnly: number;
  readonly keywordOnly: number;
  readonly rest: boolean;
  readonly restKeywords: boolean;
}

/** A compiled body. It holds no object, so it belongs to no run. */
export interface Code {
  readonly file: SourceFile;
  readonly name: string;
  readonly qualifiedName: string;
  readonly range: Range;
  readonly doc: Literal | undefined;
  readonly signature: Signature;
  /** A coroutine counts as one, as does an asynchronous generator. */
  readonly isGenerator: boolean;
  readonly isCoroutine: boolean;
  readonly isAsyncGenerator: boolean;
  /** In the order that a frame releases them: parameters, locals by first use, cells, free variables. */
  readonly variables: readonly Variable[];
  readonly instructions: readonly Instruction[];
}
