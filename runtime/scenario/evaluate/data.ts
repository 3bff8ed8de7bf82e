// Instructions that make values and operate on them.
import type { Task } from "../../machine";
import {
  ascii,
  type Borrowed,
  binaryOp,
  contains,
  forEach,
  format,
  getAttr,
  getItem,
  inPlaceOp,
  isSequence,
  isTrue,
  iter,
  newSet,
  next,
  optionalAttr,
  type PyAny,
  PyDict,
  PyList,
  PySet,
  PyStr,
  repr,
  richCompare,
  type Storage,
  setAttr,
  setItem,
  str,
  unaryOp,
  updateDict,
} from "../../objects";
import type { Operands } from "../compile/code";
import type { BinaryOperator } from "../syntax/ast";
import type { Frame } from "./frame";
import type { Handlers, Step } from "./handler";
import { quickArithmetic, quickComparison } from "./small-ints";

/** For a value that the compiler put on the stack, and so knows the type of. */
export function known<T extends PyAny>(value: PyAny, storage: Storage<T>): T {
  if (value instanceof storage) return value;
  throw new Error(`an instruction found a \`${value.typeName}\` where the compiler put a ${storage.name}`);
}

export function isIterable(value: PyAny): boolean {
  return value.type.slot("tp_iter") !== undefined || isSequence(value);
}

/** Pops with the top first, so that is how they are released, and returns them with the deepest first. */
function takeDownwards(frame: Frame, count: number): PyAny[] {
  return Array.from({ length: count }, () => frame.take()).reverse();
}

function* unpack(frame: Frame, { before, after }: Operands["unpack"]): Task<void> {
  const { py } = frame;
  const source = frame.take();
  if (!isIterable(source)) throw py.error("TypeError", `cannot unpack non-iterable ${source.typeName} object`);
  const iterator = yield* iter(source);
  const items: PyAny[] = [];
  for (let item = yield* next(iterator); item; item = yield* next(iterator)) {
    if (items.push(item) > before && after === undefined) {
      throw py.error("ValueError", `too many values to unpack (expected ${before})`);
    }
  }
  if (items.length < before + (after ?? 0)) {
    const expected = after === undefined ? before : `at least ${before + after}`;
    throw py.error("ValueError", `not enough values to unpack (expected ${expected}, got ${items.length})`);
  }
  if (after !== undefined) items.splice(before, 0, py.list(items.splice(before, items.length - before - after)));
  for (const item of items.reverse()) frame.push(item);
}

const CONVERSIONS: Readonly<Record<string, (value: Borrowed) => Task<PyAny>>> = {
  s: (value) => str(value),
  r: (value) => repr(value),
  a: (value) => ascii(value),
};

function operate(frame: Frame, operator: BinaryOperator, general: typeof binaryOp | typeof inPlaceOp): Step {
  const [left, right] = frame.takePair();
  const quick = quickArithmetic(operator, left, right);
  return quick ? frame.give(quick) : frame.giveResult(general(operator, left, right));
}

function* pushMembership(frame: Frame, item: PyAny, container: PyAny, wanted: boolean): Task<void> {
  frame.give(frame.py.bool((yield* contains(container, item)) === wanted));
}

export const DATA = {
  constant: (frame, literal) => frame.push(frame.interpreter.constants.get(literal)),
  pop: (frame) => void frame.take(),
  copy: (frame, depth) => frame.push(frame.peek(depth)),
  swap(frame, depth) {
    const { stack } = frame;
    [stack[stack.length - 1], stack[stack.length - depth]] = [frame.peek(depth), frame.peek()];
  },

  loadAttribute: (frame, name) => frame.giveResult(getAttr(frame.take(), name)),
  storeAttribute(frame, name) {
    const [value, owner] = frame.takePair();
    return setAttr(owner, name, value);
  },
  *deleteAttribute(frame, name) {
    yield* setAttr(frame.take(), name, undefined);
  },
  loadItem: (frame) => frame.giveResult(getItem(...frame.takePair())),
  *storeItem(frame) {
    const [value, container, key] = [frame.peek(3), frame.peek(2), frame.peek()];
    frame.takeMany(3);
    // What the store displaces dies during it, before the operands do.
    yield* frame.py.scope(() => setItem(container, key, value));
  },
  *deleteItem(frame) {
    const [container, key] = frame.takePair();
    yield* frame.py.scope(() => setItem(container, key, undefined));
  },

  *unary(frame, operator) {
    const operand = frame.take();
    frame.push(operator === "not" ? frame.py.bool(!(yield* isTrue(operand))) : yield* unaryOp(operator, operand));
  },
  binary: (frame, operator) => operate(frame, operator, binaryOp),
  inPlace: (frame, operator) => operate(frame, operator, inPlaceOp),
  compare(frame, operator) {
    const [left, right] = frame.takePair();
    if (operator === "is" || operator === "is not")
      return frame.give(frame.py.bool((left === right) === (operator === "is")));
    if (operator === "in" || operator === "not in") return pushMembership(frame, left, right, operator === "in");
    const quick = quickComparison(operator, left, right);
    return quick ? frame.give(quick) : frame.giveResult(richCompare(left, right, operator));
  },

  buildTuple: (frame, count) => frame.push(frame.py.tuple(frame.takeMany(count))),
  buildList: (frame, count) => frame.push(frame.py.list(frame.takeMany(count))),
  listToTuple: (frame) => frame.push(frame.py.tuple(known(frame.take(), PyList).items())),
  buildSlice(frame) {
    const [start, stop, step] = [frame.peek(3), frame.peek(2), frame.peek()];
    frame.takeMany(3);
    frame.push(frame.py.slice(start, stop, step));
  },
  buildString(frame, count) {
    const parts = frame.takeMany(count).map((part) => known(part, PyStr).text);
    frame.push(frame.py.str(parts.join("")));
  },
  *buildSet(frame, count) {
    const items = frame.takeMany(count);
    const set = yield* newSet(frame.py);
    for (const item of items) yield* set.add(item);
    frame.push(set);
  },
  *buildDict(frame, count) {
    const dict = frame.py.dict();
    for (let depth = 2 * count; depth > 0; depth -= 2) yield* dict.set(frame.peek(depth), frame.peek(depth - 1));
    takeDownwards(frame, 2 * count);
    frame.push(dict);
  },
  *format(frame, { conversion, spec }) {
    const text = spec ? known(frame.take(), PyStr).text : "";
    const convert = CONVERSIONS[conversion ?? ""];
    frame.push(yield* format(convert ? yield* convert(frame.take()) : frame.take(), text));
  },

  listAppend(frame, depth) {
    const item = frame.take();
    known(frame.peek(depth), PyList).append(item);
  },
  *setAdd(frame, depth) {
    const item = frame.take();
    yield* known(frame.peek(depth), PySet).add(item);
  },
  *dictAdd(frame, depth) {
    const [key, value] = frame.takePair();
    yield* known(frame.peek(depth), PyDict).set(key, value);
  },
  *listExtend(frame) {
    const items = frame.take();
    const list = known(frame.peek(), PyList);
    if (!isIterable(items))
      throw frame.py.error("TypeError", `Value after * must be an iterable, not ${items.typeName}`);
    yield* forEach(items, (item) => list.append(item), true);
  },
  *setUpdate(frame) {
    const items = frame.take();
    yield* known(frame.peek(), PySet).update(items);
  },
  *dictUpdate(frame) {
    const other = frame.take();
    if (!(yield* optionalAttr(other, "keys"))) {
      throw frame.py.error("TypeError", `'${other.typeName}' object is not a mapping`);
    }
    yield* updateDict(known(frame.peek(), PyDict), other);
  },
  unpack,
} satisfies Partial<Handlers>;
