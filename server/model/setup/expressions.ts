import {
  type Binary,
  type Call,
  constantValue,
  type Expression,
  type FunctionDefinition,
  type Initializer,
  type InitializerList,
  isArithmetic,
  LONG,
  type MemberAccess,
  type Name,
  type TranslationUnit,
  type Variable,
  wrapTo,
} from "../../../runtime/c";
import { compute } from "../arithmetic";
import { builtinType } from "../builtin-types";
import { spelledSlot } from "../slot-names";
import type { SetupRun } from "./run";
import { runBlock } from "./statements";
import {
  Cell,
  cellAt,
  isAggregate,
  isHandle,
  isZero,
  join,
  numberOf,
  ONE,
  sameValue,
  truthOf,
  UNKNOWN_VALUE,
  type Value,
  ZERO,
} from "./storage";

/** Longer arrays of numbers are data, which set-up does not depend on. */
const LONGEST_NUMBER_TABLE = 64;

/** One call of a function, or the initialiser of a global. */
export class Activation {
  readonly locals = new Map<Variable, Cell>();
  readonly results: Value[] = [];

  constructor(
    readonly run: SetupRun,
    readonly unit: TranslationUnit,
    readonly fn?: FunctionDefinition,
    readonly caller?: Activation,
    readonly call?: Call,
  ) {}

  cellOf(variable: Variable): Cell {
    if (variable.storage === "static" || variable.storage === "script") return this.run.global(variable, this.unit);
    let cell = this.locals.get(variable);
    if (!cell) {
      cell = new Cell(variable.type, false, variable);
      this.locals.set(variable, cell);
    }
    return cell;
  }

  /** Gives a new cell its first contents, which no branch takes back. */
  initialise(cell: Cell, initializer: Initializer): void {
    if (initializer.kind === "list" && !isHandle(initializer.type)) {
      cell.list = initializer;
      this.#initialiseParts(cell, initializer);
      return;
    }
    const value = this.#scalar(initializer);
    if (value.kind === "aggregate") this.run.journal.write(cell, value, initializer);
    else cell.stored = { value, node: initializer };
  }

  #initialiseParts(cell: Cell, list: InitializerList): void {
    const numbers = list.type.kind === "array" && isArithmetic(list.type.element);
    cell.zeroed = !(numbers && list.entries.length > LONGEST_NUMBER_TABLE);
    if (!cell.zeroed) return;
    for (const { member, index, value } of list.entries) {
      const transparent = member && (member.name === undefined || member.name === "ob_base");
      if (!transparent) this.initialise(cell.child(member?.name ?? index, member?.type), value);
      else if (value.kind === "list") this.#initialiseParts(cell, value);
    }
  }

  #scalar(initializer: Initializer): Value {
    if (initializer.kind !== "list") return this.evaluate(initializer);
    const first = initializer.entries[0];
    return first ? this.#scalar(first.value) : ZERO;
  }

  evaluate(node: Expression): Value {
    this.run.spend();
    switch (node.kind) {
      case "integer":
        return { kind: "integer", value: node.value, slot: node.first.expansion && spelledSlot(node) };
      case "string":
        return { kind: "string", text: node.text };
      case "name":
        return this.#name(node);
      case "member":
        return this.#member(node);
      case "subscript":
      case "compound-literal":
        return this.#load(node);
      case "dereference":
        return node.type.kind === "function" ? this.evaluate(node.operand) : this.#load(node);
      case "address": {
        if (node.operand.type.kind === "function") return this.evaluate(node.operand);
        const cell = this.place(node.operand);
        return cell ? { kind: "address", cell } : UNKNOWN_VALUE;
      }
      case "cast": {
        const value = this.evaluate(node.operand);
        const wraps = value.kind === "integer" && node.type.kind === "integer";
        return wraps && value.value !== undefined ? { ...value, value: wrapTo(node.type, value.value) } : value;
      }
      case "sizeof":
      case "offsetof":
        return { kind: "integer", value: constantValue(node), measure: node };
      case "unary": {
        const value = this.evaluate(node.operand);
        if (node.operator === "!") return fromTruth(truthOf(value), true);
        if (value.kind !== "integer" || value.value === undefined) return UNKNOWN_VALUE;
        const result = { "+": value.value, "-": -value.value, "~": ~value.value }[node.operator];
        return { kind: "integer", value: wrapTo(node.type, result), measure: value.measure };
      }
      case "binary":
        return operate(node, this.evaluate(node.left), this.evaluate(node.right));
      case "logical": {
        const decisive = node.operator === "||";
        const left = truthOf(this.evaluate(node.left));
        if (left === decisive) return fromTruth(left);
        // In a chain of checked calls, the right side runs whenever set-up goes on.
        const right = truthOf(this.evaluate(node.right));
        return left !== undefined || right === decisive ? fromTruth(right) : UNKNOWN_VALUE;
      }
      case "conditional": {
        const condition = this.evaluate(node.condition);
        const whenTrue = (): Value => (node.whenTrue ? this.evaluate(node.whenTrue) : condition);
        const whenFalse = (): Value => this.evaluate(node.whenFalse);
        const truth = truthOf(condition);
        if (truth !== undefined) return truth ? whenTrue() : whenFalse();
        const [yes, no] = [this.run.journal.tentatively(whenTrue), this.run.journal.tentatively(whenFalse)];
        this.run.journal.merge([yes.writes, no.writes]);
        return join(yes.result, no.result);
      }
      case "comma":
        this.evaluate(node.left);
        return this.evaluate(node.right);
      case "assignment": {
        const given = this.evaluate(node.value);
        const cell = this.place(node.target);
        const { operator, operandType } = node;
        const value = operator ? operate({ operator, operandType }, cell?.value ?? UNKNOWN_VALUE, given) : given;
        if (cell) this.run.journal.write(cell, value, node.value);
        this.run.noteHolder(node.target, value);
        return value;
      }
      case "increment": {
        const cell = this.place(node.operand);
        if (!cell) return UNKNOWN_VALUE;
        const before = cell.value;
        const step: Value = { kind: "integer", value: BigInt(node.step) };
        const after = operate({ operator: "+", operandType: node.type }, before, step);
        this.run.journal.write(cell, after, node);
        return node.prefix ? after : before;
      }
      case "call":
        return this.run.call(node, this);
      case "statement-expression": {
        const last = node.block.statements.at(-1);
        const yields = last?.kind === "expression";
        const exit = runBlock(yields ? node.block.statements.slice(0, -1) : node.block.statements, this);
        return yields && !exit ? this.evaluate(last.expression) : UNKNOWN_VALUE;
      }
      default:
        return UNKNOWN_VALUE;
    }
  }

  /** The cell that an lvalue is. */
  place(node: Expression): Cell | undefined {
    switch (node.kind) {
      case "name":
        return node.symbol.kind === "variable" ? this.cellOf(node.symbol) : undefined;
      case "member": {
        const object = this.evaluate(node.object);
        const holder = object.kind === "object" ? object.parts.child("struct") : cellAt(object);
        return holder?.child(node.name, node.type);
      }
      case "subscript": {
        const first = this.evaluate(node.array);
        const index = numberOf(this.evaluate(node.index));
        return first.kind === "address" && index !== undefined ? first.cell.sibling(index) : undefined;
      }
      case "dereference": {
        const pointer = this.evaluate(node.operand);
        return pointer.kind === "address" ? pointer.cell : undefined;
      }
      case "compound-literal": {
        const cell = new Cell(node.type, true);
        this.initialise(cell, node.initializer);
        return cell;
      }
      default:
        return undefined;
    }
  }

  #load(node: Expression): Value {
    const cell = this.place(node);
    if (!cell) return UNKNOWN_VALUE;
    if (node.type.kind === "array") {
      return cell.value.kind === "string" ? cell.value : { kind: "address", cell: cell.child(0, node.type.element) };
    }
    return isAggregate(node.type) ? { kind: "aggregate", cell } : cell.value;
  }

  #name(node: Name): Value {
    const { symbol } = node;
    if (symbol.kind === "function") return { kind: "function", symbol, unit: this.unit };
    if (symbol.kind === "enumerator") return { kind: "integer", value: symbol.value, slot: spelledSlot(node) };
    if (symbol.origin !== "builtin" || isAggregate(symbol.type)) return this.#load(node);
    return symbol.name.endsWith("_NULL") ? ZERO : this.run.builtin(symbol.name);
  }

  #member(node: MemberAccess): Value {
    if (isHandle(node.object.type)) return this.evaluate(node.object);
    const inContext = node.name.startsWith("h_") && (node.path[0]?.owner.builtin ?? true);
    return inContext && builtinType(node.name) ? this.run.builtin(node.name) : this.#load(node);
  }
}

function fromTruth(truth: boolean | undefined, negated: boolean = false): Value {
  if (truth === undefined) return UNKNOWN_VALUE;
  return truth !== negated ? ONE : ZERO;
}

function operate(node: Pick<Binary, "operator" | "operandType">, left: Value, right: Value): Value {
  const { operator, operandType } = node;
  if (left.kind === "integer" && right.kind === "integer") {
    // A size with something added, or rounded up, is still that struct's. The sum of two structs' sizes is neither's.
    const second = right.measure?.kind === "sizeof" && right.measure.measured.type.kind === "record";
    const measure = operator === "*" || second ? undefined : left.measure;
    if (left.value === undefined || right.value === undefined) return { kind: "integer", value: undefined, measure };
    return { kind: "integer", value: compute(operator, operandType, left.value, right.value), measure };
  }
  if (left.kind === "unknown" || right.kind === "unknown") return UNKNOWN_VALUE;
  if (operator === "==" || operator === "!=") {
    const known = isZero(left) || isZero(right) || (left.kind === "address" && right.kind === "address");
    return known ? fromTruth(sameValue(left, right), operator === "!=") : UNKNOWN_VALUE;
  }
  if (left.kind !== "address") return UNKNOWN_VALUE;
  if (right.kind === "address" && left.cell.parent === right.cell.parent) {
    const [from, to] = [left.cell.key, right.cell.key];
    if (typeof from !== "number" || typeof to !== "number") return UNKNOWN_VALUE;
    return { kind: "integer", value: compute(operator, LONG, BigInt(from), BigInt(to)) };
  }
  const distance = numberOf(right);
  if (distance === undefined || (operator !== "+" && operator !== "-")) return UNKNOWN_VALUE;
  const cell = left.cell.sibling(operator === "+" ? distance : -distance);
  return cell ? { kind: "address", cell } : UNKNOWN_VALUE;
}
