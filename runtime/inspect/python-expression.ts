// Works out a Python expression in a frame by reading alone: it makes no object and runs no method.
import { type CType, DOUBLE, FLOAT, INT, LONG, UNSIGNED_INT, UNSIGNED_LONG } from "../c";
import {
  MemberType,
  type PyAny,
  PyByteArray,
  PyBytes,
  PyDict,
  PyFloat,
  PyInt,
  PyMemberDescriptor,
  PySequence,
  PySet,
  PyStr,
  PyType,
} from "../objects";
import type { ScriptFrame } from "../scenario";
import type { BinaryOperator, Comparison, Expression, Literal } from "../scenario/syntax/ast";
import { PyFunction } from "../scenario/types/function";
import { datumAt, scalarIn } from "./c-data";
import type { Inspector } from "./inspector";
import { isUserType, namespaceOf } from "./objects";
import { type Computed, Refusal } from "./value";

export type Operand = PyAny | Computed;

/** By `T_*` code. */
const NUMERIC_MEMBERS: Readonly<Record<number, CType>> = {
  1: INT,
  2: LONG,
  [MemberType.FLOAT]: FLOAT,
  [MemberType.DOUBLE]: DOUBLE,
  11: UNSIGNED_INT,
  12: UNSIGNED_LONG,
  17: LONG,
  18: UNSIGNED_LONG,
  19: LONG,
};

export class PythonEvaluator {
  constructor(
    private readonly inspector: Inspector,
    private readonly frame: ScriptFrame,
    /** What the nodes' ranges point into. */
    private readonly text: string,
  ) {}

  isTrue(node: Expression): boolean {
    return this.#truth(this.evaluate(node), node);
  }

  evaluate(node: Expression): Operand {
    switch (node.kind) {
      case "literal":
        return this.#literal(node.value) ?? this.#refuse(node);
      case "name":
        return this.#named(node.name);
      case "attribute":
        return this.#attribute(this.evaluate(node.value), node.name, node);
      case "subscript":
        return this.#item(this.evaluate(node.value), this.evaluate(node.index), node);
      case "call": {
        const [argument, ...rest] = node.positional;
        const name = node.callee.kind === "name" && !this.#variable(node.callee.name) ? node.callee.name : undefined;
        if (!argument || rest.length + node.keywords.length > 0 || (name !== "len" && name !== "type"))
          return this.#refuse(node);
        const value = this.evaluate(argument);
        if (name === "type") return typeof value === "object" ? value.type : this.#refuse(node);
        return BigInt(lengthOf(value) ?? this.#refuse(node));
      }
      case "unary":
        if (node.operator === "not") return !this.isTrue(node.operand);
        return this.#arithmetic(
          "-",
          node.operator === "~" ? -1n : 0n,
          node.operator === "+" ? this.#refuse(node) : this.evaluate(node.operand),
          node,
        );
      case "binary":
        return this.#arithmetic(node.operator, this.evaluate(node.left), this.evaluate(node.right), node);
      case "logical": {
        const left = this.evaluate(node.left);
        return this.#truth(left, node.left) === (node.operator === "or") ? left : this.evaluate(node.right);
      }
      case "conditional":
        return this.evaluate(this.isTrue(node.test) ? node.whenTrue : node.whenFalse);
      case "compare": {
        let left = this.evaluate(node.left);
        return node.links.every(({ operator, right }) => {
          const earlier = left;
          left = this.evaluate(right);
          return this.#compare(operator, earlier, left) ?? this.#refuse(node);
        });
      }
      default:
        return this.#refuse(node);
    }
  }

  #refuse(node: Expression): never {
    throw new Refusal(`${this.#quote(node)} cannot be worked out without running code, which could change the run`);
  }

  #quote({ start, end }: Expression): string {
    return `\`${this.text.slice(start, end)}\``;
  }

  #literal(literal: Literal): Operand | undefined {
    if (literal.type === "int" || literal.type === "float") return literal.value;
    if (literal.type === "str") return literal.value.map((point) => String.fromCodePoint(point)).join("");
    return "value" in literal || "items" in literal ? undefined : this.inspector.py[literal.type];
  }

  #variable(name: string): PyAny | undefined {
    const { frame } = this;
    const local = frame.code.variables.find((variable) => variable.name === name);
    if (local) return frame.read(local);
    return frame.namespace.downcast(PyDict)?.getString(name) ?? frame.globals.getString(name);
  }

  #named(name: string): PyAny {
    const { frame } = this;
    const isLocal = frame.code.variables.some((variable) => variable.name === name);
    const builtins = isLocal ? undefined : frame.globals.getString("__builtins__")?.downcast(PyDict);
    const found = this.#variable(name) ?? builtins?.getString(name);
    if (!found) throw new Refusal(`\`${name}\` ${isLocal ? "has no value yet" : "is not defined"}`);
    return found;
  }

  #attribute(owner: Operand, name: string, node: Expression): Operand {
    if (typeof owner !== "object") return this.#refuse(node);
    const inherited = (type: PyType): PyAny | undefined =>
      type.mro.map((base) => namespaceOf(base)?.getString(name)).find(Boolean);
    const ofType = inherited(owner.type);
    if (ofType instanceof PyMemberDescriptor) return this.#member(owner, ofType) ?? this.#refuse(node);
    const isDescriptor = ofType?.type.slotPointer("tp_descr_get") && !(ofType instanceof PyFunction);
    if (isDescriptor) return this.#refuse(node);
    const own = owner instanceof PyType ? inherited(owner) : namespaceOf(owner)?.getString(name);
    return own ?? ofType ?? this.#refuse(node);
  }

  #member(owner: PyAny, { member }: PyMemberDescriptor): Operand | undefined {
    const { memory, py } = this.inspector;
    const address = owner.address + member.offset;
    if (member.type === MemberType.OBJECT) return py.load(address) ?? py.None;
    if (member.type === MemberType.OBJECT_EX) return py.load(address);
    const type = NUMERIC_MEMBERS[member.type];
    return type && scalarIn(memory, datumAt(type, address));
  }

  #item(container: Operand, key: Operand, node: Expression): Operand {
    const missing = (): never => {
      throw new Refusal(`${this.#quote(node)}: there is no such item`);
    };
    if (!isPlain(container)) return this.#refuse(node);
    if (container instanceof PyDict) return container.entries().find(([each]) => equals(each, key))?.[1] ?? missing();
    const [index, text] = [plainValue(key), plainValue(container)];
    if (typeof index !== "bigint") return this.#refuse(node);
    if (typeof text === "string") return [...text].at(Number(index)) ?? missing();
    if (!(container instanceof PySequence)) return this.#refuse(node);
    const at = Number(index) + (index < 0n ? container.length : 0);
    return at >= 0 && at < container.length ? container.at(at) : missing();
  }

  #truth(operand: Operand, node: Expression): boolean {
    if (operand === this.inspector.py.None) return false;
    const value = plainValue(operand) ?? lengthOf(operand);
    if (value !== undefined) return Number.isNaN(value) || Boolean(value);
    const { type } = operand as PyAny;
    return type.slotPointer("nb_bool") || type.slotPointer("mp_length") || type.slotPointer("sq_length")
      ? this.#refuse(node)
      : true;
  }

  #compare(operator: Comparison, left: Operand, right: Operand): boolean | undefined {
    const { py } = this.inspector;
    const negated = (truth: boolean | undefined): boolean | undefined =>
      truth === undefined ? undefined : truth !== (operator === "!=" || operator.includes("not"));
    const identity = (operand: Operand): Operand =>
      operand === true ? py.True : operand === false ? py.False : operand;
    if (operator === "is" || operator === "is not") return negated(identity(left) === identity(right));
    if (operator === "==" || operator === "!=") return negated(equals(left, right));
    const [first, second] = [plainValue(left), plainValue(right)];
    if (operator === "in" || operator === "not in") {
      if (typeof first === "string" && typeof second === "string") return negated(second.includes(first));
      const matches = elementsOf(right)?.map((element) => element === left || equals(element, left));
      return negated(matches?.includes(true) || (!matches || matches.includes(undefined) ? undefined : false));
    }
    if (first === undefined || second === undefined || (typeof first === "string") !== (typeof second === "string"))
      return undefined;
    return { "<": first < second, "<=": first <= second, ">": first > second, ">=": first >= second }[operator];
  }

  #arithmetic(operator: BinaryOperator, left: Operand, right: Operand, node: Expression): Operand {
    const [first, second] = [plainValue(left), plainValue(right)];
    if (typeof first === "string" && typeof second === "string" && operator === "+") return first + second;
    if (first === undefined || second === undefined || typeof first === "string" || typeof second === "string")
      return this.#refuse(node);
    if (Number(second) === 0 && ["/", "//", "%"].includes(operator))
      throw new Refusal(`${this.#quote(node)} divides by zero`);
    const exact =
      typeof first === "bigint" && typeof second === "bigint"
        ? INTEGER_OPERATIONS[operator]?.(first, second)
        : undefined;
    return exact ?? FLOAT_OPERATIONS[operator]?.(Number(first), Number(second)) ?? this.#refuse(node);
  }
}

const modulo = (left: bigint, right: bigint): bigint => ((left % right) + right) % right;

const INTEGER_OPERATIONS: Partial<Record<BinaryOperator, (left: bigint, right: bigint) => bigint>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "//": (left, right) => (left - modulo(left, right)) / right,
  "%": modulo,
  "&": (left, right) => left & right,
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
};

const FLOAT_OPERATIONS: Partial<Record<BinaryOperator, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
};

/** An instance of a user's class may redefine anything. */
function isPlain(operand: Operand): boolean {
  return typeof operand !== "object" || !isUserType(operand.type);
}

function plainValue(operand: Operand): bigint | number | string | undefined {
  if (typeof operand === "boolean") return BigInt(operand);
  if (typeof operand !== "object") return operand;
  if (!isPlain(operand)) return undefined;
  if (operand instanceof PyInt || operand instanceof PyFloat) return operand.value;
  return operand instanceof PyStr ? operand.text : undefined;
}

function lengthOf(operand: Operand): number | undefined {
  if (typeof operand === "string") return [...operand].length;
  if (!isPlain(operand)) return undefined;
  if (operand instanceof PyDict || operand instanceof PySet) return operand.size;
  const isSized =
    operand instanceof PySequence ||
    operand instanceof PyStr ||
    operand instanceof PyBytes ||
    operand instanceof PyByteArray;
  return isSized ? operand.length : undefined;
}

function elementsOf(operand: Operand): PyAny[] | undefined {
  if (!isPlain(operand)) return undefined;
  if (operand instanceof PySet) return operand.entries().map(({ key }) => key);
  return operand instanceof PyDict ? operand.keys() : operand instanceof PySequence ? operand.items() : undefined;
}

/** Undefined if only an `__eq__` could tell. */
function equals(left: Operand, right: Operand): boolean | undefined {
  const [first, second] = [plainValue(left), plainValue(right)];
  if (first !== undefined && second !== undefined)
    return (typeof first === "string") === (typeof second === "string") && first <= second && first >= second;
  const hasIdentityAlone = (operand: Operand): boolean =>
    typeof operand === "object" && (operand === operand.py.None || (operand instanceof PyType && isPlain(operand)));
  return isPlain(left) && isPlain(right) && (hasIdentityAlone(left) || hasIdentityAlone(right))
    ? left === right
    : undefined;
}
