// Works out a C expression in a frame by reading alone: what would assign or call is refused.
import {
  type Binary,
  type Call,
  type CType,
  calleeOf,
  constantNumber,
  constantValue,
  decay,
  type Expression,
  pointee,
  sizeOf,
  textOf,
} from "../c";
import { scalarOf } from "../c/ir";
import type { Address, CFrame } from "../machine";
import { PySequence } from "../objects";
import { asAddress, datumAt, memberOf, scalarIn, variableIn } from "./c-data";
import type { Inspector } from "./inspector";
import { type CDatum, Refusal } from "./value";

type Scalar = bigint | number;
type Reader = (inspector: Inspector, first: Address, second: Address) => Scalar;

const sizeField: Reader = ({ memory, py }, object) => memory.readInt(object + py.layout.size, 8, true);
const isNull: Reader = (_, handle) => Number(handle === 0);
const itemAddress: Reader = ({ py }, address, index) => {
  const sequence = py.heap.find(address);
  if (sequence instanceof PySequence && index >= 0 && index < sequence.length) return sequence.itemAddress(index);
  throw new Refusal(sequence instanceof PySequence ? `it has no item ${index}` : "it is not a list or a tuple");
};

/** The functions that only read. */
const READERS: ReadonlyMap<string, Reader> = new Map(
  Object.entries({
    Py_REFCNT: ({ memory, py }, object) => memory.readInt(object + py.layout.count, 4, false),
    Py_TYPE: ({ memory, py }, object) => memory.readPointer(object + py.layout.type),
    Py_SIZE: sizeField,
    PyList_GET_SIZE: sizeField,
    PyTuple_GET_SIZE: sizeField,
    PyBytes_GET_SIZE: sizeField,
    PyList_GET_ITEM: itemAddress,
    PyTuple_GET_ITEM: itemAddress,
    HPy_IsNull: isNull,
    HPyField_IsNull: isNull,
  } satisfies Record<string, Reader>),
);

/** Any other of the API's variables is made when C first uses it, and to make one here would show in the run. */
const SINGLETONS: ReadonlyMap<string, "None" | "True" | "False" | "NotImplemented"> = new Map([
  ["_Py_NoneStruct", "None"],
  ["_Py_TrueStruct", "True"],
  ["_Py_FalseStruct", "False"],
  ["_Py_NotImplementedStruct", "NotImplemented"],
]);

export class CEvaluator {
  constructor(
    private readonly inspector: Inspector,
    private readonly frame: CFrame,
  ) {}

  isTrue(node: Expression): boolean {
    return Number(this.#scalar(node)) !== 0;
  }

  evaluate(node: Expression): CDatum {
    const { type } = node;
    const constant = fold(node);
    if (constant !== undefined) return { kind: "c", type, scalar: constant };
    switch (node.kind) {
      case "name":
        return this.#named(node);
      case "member": {
        const whole = node.arrow ? this.#pointedTo(node.object, 0) : this.evaluate(node.object);
        if (node.path.length === 0) throw new Refusal(`\`${textOf(node.object)}\` has no member \`${node.name}\``);
        return node.path.reduce(memberOf, whole);
      }
      case "subscript":
        return this.#pointedTo(node.array, Number(this.#scalar(node.index)));
      case "dereference":
        return this.#pointedTo(node.operand, 0);
      case "address": {
        const { address } = this.evaluate(node.operand);
        if (address === undefined) throw new Refusal(`\`${textOf(node.operand)}\` is not in memory`);
        return { kind: "c", type, scalar: BigInt(address) };
      }
      case "cast":
      case "unary":
        return this.#folded({ ...node, operand: this.#literal(node.operand) });
      case "binary":
        return this.#binary(node);
      case "logical": {
        const decides = this.isTrue(node.left) === (node.operator === "||");
        return { kind: "c", type, scalar: BigInt(this.isTrue(decides ? node.left : node.right)) };
      }
      case "conditional":
        return this.evaluate(this.isTrue(node.condition) ? (node.whenTrue ?? node.condition) : node.whenFalse);
      case "comma":
        this.evaluate(node.left);
        return this.evaluate(node.right);
      case "call":
        return this.#call(node);
      case "unknown":
        throw new Refusal(`\`${node.name ?? textOf(node)}\` is not declared here`);
      case "assignment":
      case "increment":
        throw new Refusal(`\`${textOf(node)}\` would change the run`);
      default:
        throw new Refusal(`\`${textOf(node)}\` cannot be worked out without running it`);
    }
  }

  #named({ symbol, type }: Expression & { kind: "name" }): CDatum {
    if (symbol.kind === "enumerator") throw new Refusal(`the value of \`${symbol.name}\` is not known`);
    if (symbol.kind === "function") throw new Refusal(`\`${symbol.name}\` is a function`);
    const singleton = SINGLETONS.get(symbol.name);
    if (singleton) return datumAt(type, this.inspector.py[singleton].address);
    const datum = variableIn(this.frame, symbol);
    if (!datum) throw new Refusal(`the run has not used \`${symbol.name}\` yet`);
    return datum;
  }

  #pointedTo(pointer: Expression, index: number): CDatum {
    const address = asAddress(this.#scalar(pointer));
    const target = pointee(pointer.type);
    if (!target) throw new Refusal(`\`${textOf(pointer)}\` is not a pointer`);
    if (address === 0) throw new Refusal(`\`${textOf(pointer)}\` is NULL`);
    return datumAt(target, address + index * (sizeOf(target) ?? 0));
  }

  /** An array stands for its address. */
  #scalar(node: Expression): Scalar {
    const datum = this.evaluate(node);
    const scalar =
      datum.type.kind === "array" ? datum.address && BigInt(datum.address) : scalarIn(this.inspector.memory, datum);
    if (scalar === undefined) throw new Refusal(`\`${textOf(node)}\` is uninitialised`);
    return scalar;
  }

  /** Operands become literals, so that the compiler's own folding does the arithmetic. */
  #literal(node: Expression): Expression {
    const value = this.#scalar(node);
    const shared = { type: decay(node.type), first: node.first, last: node.last };
    return typeof value === "bigint" ? { kind: "integer", value, ...shared } : { kind: "float", value, ...shared };
  }

  #binary(node: Binary): CDatum {
    const [left, right] = [this.#literal(node.left), this.#literal(node.right)];
    const isReversed = node.operator === "+" && right.type.kind === "pointer";
    return this.#folded(isReversed ? { ...node, left: right, right: left } : { ...node, left, right });
  }

  #folded(node: Expression): CDatum {
    const scalar = fold(node);
    if (scalar === undefined) throw new Refusal(`\`${textOf(node)}\` has no defined value`);
    return { kind: "c", type: node.type, scalar };
  }

  #call(node: Call): CDatum {
    const callee = calleeOf(node);
    const result = callee && !callee.definition ? this.#read(callee.name, node.arguments) : undefined;
    if (result === undefined)
      throw new Refusal(`to call \`${callee?.name ?? textOf(node.callee)}\` could change the run`);
    return { kind: "c", type: node.type, scalar: BigInt(result) };
  }

  /** Undefined unless the function only reads. */
  #read(name: string, operands: readonly Expression[]): Scalar | undefined {
    if (name === "strlen" || name === "strcmp") {
      const [left = [], right = []] = operands.map((operand) => this.#string(operand));
      const at = [...left, 0].findIndex((byte, index) => byte !== (right[index] ?? 0));
      return name === "strlen" ? left.length : at < 0 ? 0 : (left[at] ?? 0) - (right[at] ?? 0);
    }
    const read = READERS.get(name);
    const [first = 0, second = 0] = read ? operands.map((operand) => asAddress(this.#scalar(operand))) : [];
    return read?.(this.inspector, first, second);
  }

  #string(node: Expression): readonly number[] {
    return node.kind === "string" ? node.units : [...this.inspector.memory.readCString(asAddress(this.#scalar(node)))];
  }
}

function fold(node: Expression): Scalar | undefined {
  const held: CType | undefined = scalarOf(node.type);
  return held?.kind === "float" ? constantNumber(node) : constantValue(node);
}
