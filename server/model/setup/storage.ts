// The values and memory of a set-up run. Memory is a tree of named cells, not bytes, so each value keeps its node.
import {
  type CType,
  type FunctionSymbol,
  type Initializer,
  type InitializerList,
  isNamed,
  type Measure,
  type OffsetOf,
  type TranslationUnit,
  type Variable,
} from "../../../runtime/c";
import type { ModuleDefinition, TypeTarget } from "../definitions";

/** A Python object, as far as set-up code can tell. */
export interface PythonObject {
  readonly kind: "object";
  /** Set if it is, or may be, a type. */
  readonly target?: TypeTarget;
  /** A tuple's or list's items. */
  readonly items?: Cell;
  readonly module?: ModuleDefinition;
  /** Set for a module that was imported; the name is undefined if it is not known. */
  readonly imported?: { readonly name: string | undefined };
  /** Attributes, dictionary items and module state, each under its own key. */
  readonly parts: Cell;
}

export interface IntegerValue {
  readonly kind: "integer";
  /** Undefined for the size of a struct that is not declared. */
  readonly value: bigint | undefined;
  /** The `sizeof` or `offsetof` that it was computed from. */
  readonly measure?: Measure | OffsetOf;
  /** The slot constant that it is, without its prefix. */
  readonly slot?: string;
}

export type Value =
  | { readonly kind: "unknown" }
  | IntegerValue
  | { readonly kind: "string"; readonly text: string }
  | { readonly kind: "function"; readonly symbol: FunctionSymbol; readonly unit: TranslationUnit }
  | { readonly kind: "address"; readonly cell: Cell }
  | { readonly kind: "aggregate"; readonly cell: Cell }
  | PythonObject;

export const UNKNOWN_VALUE: Value = { kind: "unknown" };
export const ZERO: Value = { kind: "integer", value: 0n };
export const ONE: Value = { kind: "integer", value: 1n };

export interface Stored {
  readonly value: Value;
  readonly node: Initializer | undefined;
}

const NO_CHILDREN: ReadonlyMap<string | number, Cell> = new Map();

export class Cell {
  stored: Stored | undefined;
  /** The braces that initialised it. */
  list: InitializerList | undefined;
  /** Most cells are scalars, so it is made on demand. */
  #children: Map<string | number, Cell> | undefined;

  constructor(
    public type: CType | undefined,
    /** Whether what was never written reads as zero. */
    public zeroed: boolean,
    readonly variable?: Variable,
    readonly parent?: Cell,
    readonly key?: string | number,
  ) {}

  get children(): ReadonlyMap<string | number, Cell> {
    return this.#children ?? NO_CHILDREN;
  }

  child(key: string | number, type?: CType): Cell {
    // An object's header is reached both by name and by casting the object's address.
    if (key === "ob_base") return this;
    this.#children ??= new Map();
    let child = this.#children.get(key);
    if (!child) {
      const element = this.type?.kind === "array" ? this.type.element : undefined;
      child = new Cell(type ?? element, this.zeroed, this.variable, this, key);
      this.#children.set(key, child);
    }
    return child;
  }

  /** The element `distance` places further on in the same array. */
  sibling(distance: number): Cell | undefined {
    if (distance === 0) return this;
    return typeof this.key === "number" ? this.parent?.child(this.key + distance, this.type) : undefined;
  }

  get value(): Value {
    return this.stored?.value ?? (this.zeroed ? ZERO : UNKNOWN_VALUE);
  }
}

export function newObject(facts: Omit<PythonObject, "kind" | "parts"> = {}): PythonObject {
  return { kind: "object", ...facts, parts: new Cell(undefined, false) };
}

const HANDLES = ["HPy", "HPyGlobal", "HPyField", "HPyTupleBuilder", "HPyListBuilder"];

/** HPy's handles are structs in C, and single values here. */
export function isHandle(type: CType): boolean {
  return type.kind === "record" && type.record.builtin && HANDLES.some((name) => isNamed(type, name));
}

export function isAggregate(type: CType): boolean {
  return type.kind === "array" || (type.kind === "record" && !isHandle(type));
}

export function isZero(value: Value): boolean {
  return value.kind === "integer" && value.value === 0n;
}

export function truthOf(value: Value): boolean | undefined {
  if (value.kind === "integer") return value.value === undefined ? undefined : value.value !== 0n;
  return value.kind === "unknown" ? undefined : true;
}

export function numberOf(value: Value | undefined): number | undefined {
  return value?.kind === "integer" && value.value !== undefined ? Number(value.value) : undefined;
}

export function stringOf(value: Value | undefined): string | undefined {
  return value?.kind === "string" ? value.text : undefined;
}

/** The struct, or an array's first element, that a value leads to. A snippet may leave out the `&`. */
export function cellAt(value: Value | undefined): Cell | undefined {
  if (value?.kind !== "address" && value?.kind !== "aggregate") return undefined;
  return value.cell.type?.kind === "array" ? value.cell.child(0) : value.cell;
}

export function sameValue(left: Value, right: Value): boolean {
  if (left.kind === "integer" && right.kind === "integer") return left.value === right.value;
  if (left.kind === "address" && right.kind === "address") return left.cell === right.cell;
  if (left.kind === "function" && right.kind === "function") return left.symbol === right.symbol;
  if (left.kind === "string" && right.kind === "string") return left.text === right.text;
  return left === right;
}

/** Joins two paths. A null pointer gives way to the other value, as it stands for a failure or for "not yet". */
export function join(left: Value, right: Value): Value {
  if (sameValue(left, right)) return left;
  if (isZero(left) && right.kind !== "integer") return right;
  return isZero(right) && left.kind !== "integer" ? left : UNKNOWN_VALUE;
}

export type Writes = ReadonlyMap<Cell, Stored>;

/** Makes writes, and can take back those of a branch that may not have run. */
export class Journal {
  readonly #open: Map<Cell, Stored | undefined>[] = [];

  write(cell: Cell, value: Value, node: Initializer | undefined): void {
    if (value.kind === "aggregate") {
      this.#copy(cell, value.cell);
      return;
    }
    const undo = this.#open.at(-1);
    if (undo && !undo.has(cell)) undo.set(cell, cell.stored);
    cell.stored = { value, node };
  }

  /** Sets every part that has been touched, as `memset` or an unknown function would. */
  fill(cell: Cell, value: Value): void {
    this.write(cell, value, undefined);
    cell.zeroed = isZero(value);
    for (const child of cell.children.values()) this.fill(child, value);
  }

  /** Runs the action, takes back its writes and returns them. */
  tentatively<T>(action: () => T): { readonly result: T; readonly writes: Writes } {
    const undo = new Map<Cell, Stored | undefined>();
    this.#open.push(undo);
    try {
      const result = action();
      const writes = new Map<Cell, Stored>();
      for (const [cell, before] of undo) {
        if (cell.stored) writes.set(cell, cell.stored);
        cell.stored = before;
      }
      return { result, writes };
    } finally {
      this.#open.pop();
    }
  }

  /** Makes the writes of one of several alternatives, without knowing which. */
  merge(alternatives: readonly Writes[]): void {
    for (const cell of new Set(alternatives.flatMap((writes) => [...writes.keys()]))) {
      const options = alternatives.flatMap((writes) => writes.get(cell) ?? cell.stored ?? []);
      if (options.length < alternatives.length && cell.zeroed) options.push({ value: ZERO, node: undefined });
      const value = options.map((option) => option.value).reduce(join);
      this.write(cell, value, (options.find((option) => option.value === value) ?? options[0])?.node);
    }
  }

  /** Keeps what a path that left early put in empty cells, since it may have been the path that succeeds. */
  salvage(writes: Writes): void {
    for (const [cell, { value, node }] of writes) {
      const empty = !cell.stored || isZero(cell.stored.value);
      if (empty && value.kind !== "integer" && value.kind !== "unknown") this.write(cell, value, node);
    }
  }

  #copy(target: Cell, source: Cell): void {
    for (let outer: Cell | undefined = target; outer; outer = outer.parent) if (outer === source) return;
    this.fill(target, source.zeroed ? ZERO : UNKNOWN_VALUE);
    target.list = source.list;
    if (source.stored) this.write(target, source.stored.value, source.stored.node);
    for (const [key, child] of source.children) this.#copy(target.child(key, child.type), child);
  }
}
