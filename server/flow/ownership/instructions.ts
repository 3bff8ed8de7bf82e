// What each instruction does to a state. Most leave one state; a call may leave several, and a crash none.
import type { CType, Member, Node } from "../../../runtime/c";
import {
  type BinaryInstruction,
  type CallInstruction,
  type ElementAddress,
  type Instruction,
  isComparison,
  type MemoryPlace,
  type Move,
  type Opaque,
  type Register,
} from "../../../runtime/c/ir";
import { call } from "./calls/dispatch";
import { compare, remembered, useAsData } from "./conditions";
import type { Context } from "./context";
import { expose, forgetContents, noteWrite } from "./exposure";
import { load, placeAt, pointerIn, reach } from "./memory";
import { ANY, type Comparison, exactly, isExact, isZero, NOT_NULL, rangeOf } from "./ranges";
import { dereference, forget, inspect } from "./references";
import type { State } from "./state";
import { assign, store } from "./stores";
import { type Id, type Place, ranged } from "./values";

/** The states after it, in order. */
export function execute(context: Context, states: readonly State[], instruction: Instruction): readonly State[] {
  if (states.length === 1) {
    const state = states[0] as State;
    if (instruction.kind === "call") return notedCall(context, state, instruction);
    return step(context, state, instruction) ? states : [];
  }
  if (instruction.kind !== "call") return states.filter((state) => step(context, state, instruction));
  const results: State[] = [];
  for (const state of states) results.push(...notedCall(context, state, instruction));
  return results;
}

function notedCall(context: Context, state: State, instruction: CallInstruction): readonly State[] {
  if (!context.entry) {
    for (const argument of instruction.arguments)
      if (argument.kind === "register") noteWrite(context, state, context.valueOf(state, argument, instruction.node));
  }
  return call(context, state, instruction);
}

function watch(context: Context, state: State, mark: Instruction): void {
  const point = context.points.get(mark);
  if (point) context.probe?.visit(context, state, point);
}

function define(state: State, target: Register, value: Id, node: Node): true {
  if (target.variable) assign(state, target.variable, state.registers.get(target.id), value, node);
  state.registers.set(target.id, value);
  return true;
}

/** False if the path ends here. */
function step(context: Context, state: State, instruction: Exclude<Instruction, CallInstruction>): boolean {
  const { node } = instruction;
  switch (instruction.kind) {
    case "statement":
      context.statement = node;
      watch(context, state, instruction);
      return true;
    case "atomic":
      return true;
    case "declare":
      state.registers.delete(instruction.target.id);
      return true;
    case "va-arg":
      return define(state, instruction.target, context.make(state, rangeOf(instruction.type)), node);
    case "copy": {
      const value = context.valueOf(state, instruction.source, node);
      // In `wanted ? &x : NULL`, the paths join before anything is done with the address.
      if (!instruction.target.variable && context.slots.has(state.of(value).address?.base ?? value))
        expose(context, state, value);
      return define(state, instruction.target, ownCopy(context, state, instruction.target, value), node);
    }
    case "convert":
      return define(
        state,
        instruction.target,
        ownCopy(context, state, instruction.target, convert(context, state, instruction)),
        node,
      );
    case "unary": {
      const source = context.valueOf(state, instruction.source, node);
      const facts = state.of(source);
      useAsData(state, source, node);
      const isFolded = isExact(facts) && instruction.operator === "-";
      return define(state, instruction.target, isFolded ? context.number(-facts.low || 0) : context.fresh(), node);
    }
    case "binary":
      return define(state, instruction.target, binary(context, state, instruction), node);
    case "slot":
      return define(state, instruction.target, context.slot(instruction.slot), node);
    case "member": {
      const { address, offset, path } = instruction.place;
      const pointer = context.valueOf(state, address, node);
      return define(state, instruction.target, memberAddress(context, state, pointer, offset, path), node);
    }
    case "element":
      return define(state, instruction.target, element(context, state, instruction), node);
    case "load": {
      const { place, target } = instruction;
      const found = locate(context, state, place, node);
      if (!found) return false;
      const value = place.bitField
        ? remembered(context, state, bitKey(place), [found.base], ANY)
        : load(context, state, found, place.type, node);
      return define(state, target, value, node);
    }
    case "store": {
      const place = locate(context, state, instruction.place, node);
      if (!place) return false;
      const value = context.valueOf(state, instruction.source, node);
      if (!context.slots.has(place.base)) useAsData(state, value, node);
      noteWrite(context, state, place.base);
      if (instruction.place.bitField) state.put({ base: place.base, key: bitKey(instruction.place), value });
      else store(context, state, place, value, node);
      return true;
    }
    case "copy-bytes":
    case "zero-bytes": {
      const place = locate(context, state, instruction.place, node);
      if (instruction.kind === "copy-bytes") expose(context, state, context.valueOf(state, instruction.source, node));
      if (place) forgetContents(context, state, place.base);
      return place !== undefined;
    }
    case "release":
      for (const cell of state.placesIn(context.slot(instruction.slot))) state.drop(cell);
      return true;
    case "opaque":
      return opaque(context, state, instruction);
  }
}

/** A counter that starts at a constant gets a value of its own, so that what is known of it outlasts the first turn. */
function ownCopy(context: Context, state: State, { variable, type }: Register, value: Id): Id {
  return variable && type.kind === "integer" && value < 0 && isExact(state.of(value))
    ? context.make(state, state.of(value))
    : value;
}

/** The place that an instruction touches; undefined if that crashes. */
function locate(context: Context, state: State, { address, offset, path }: MemoryPlace, node: Node): Place | undefined {
  const pointer = context.valueOf(state, address, node);
  return reach(context, state, pointer, path, node)
    ? placeAt(context, state, pointer, offset, holderIn(path))
    : undefined;
}

/** `_i` is the one member of a handle's struct. */
function holderIn(path: readonly Member[]): Member | undefined {
  return path.findLast(({ name }) => name !== "_i");
}

function memberAddress(context: Context, state: State, pointer: Id, offset: number, path: readonly Member[]): Id {
  const address = placeAt(context, state, pointer, offset, holderIn(path));
  const isHeader = address.offset === 0 && path.at(-1)?.name === "ob_base";
  return isHeader ? address.base : context.make(state, ranged(NOT_NULL, { address }));
}

function element(context: Context, state: State, { base, index, stride, node }: ElementAddress): Id {
  const [array, position] = [context.valueOf(state, base, node), context.valueOf(state, index, node)];
  const known = state.of(position);
  const start = placeAt(context, state, array);
  useAsData(state, position, node);
  if (isExact(known) && index.kind === "constant") {
    const address = { base: start.base, offset: start.offset + known.low * stride };
    return context.make(state, ranged(NOT_NULL, { address }));
  }
  const within = state.of(start.base).within ?? start.base;
  return remembered(context, state, `element ${start.offset}`, [start.base, position], ranged(NOT_NULL, { within }));
}

function bitKey({ offset, bitField }: MemoryPlace): string {
  return `bits ${offset} ${bitField?.shift}`;
}

function isNumber({ kind }: CType): boolean {
  return kind === "integer" || kind === "float";
}

function convert(context: Context, state: State, { source, target, node }: Move): Id {
  const id = context.valueOf(state, source, node);
  const from = source.type;
  const to = target.type;
  if (to.kind === "integer" && to.rank === "bool")
    return compare(context, state, { operator: "!=", left: id, right: context.number(0), ordered: false });
  const facts = state.of(id);
  const shrinks =
    from.kind === "float" || (from.kind === "integer" && to.kind === "integer" && to.size < Math.min(from.size, 4));
  if (to.kind === "integer" && shrinks && !(facts.low >= (to.signed ? -128 : 0) && facts.high < 128)) {
    useAsData(state, id, node);
    return context.fresh();
  }
  // A number that becomes a pointer, or the reverse, keeps only whether it is zero.
  const crosses = (isNumber(from) && to.kind === "pointer") || (from.kind === "pointer" && isNumber(to));
  if (!crosses || isZero(facts)) return id;
  forget(context, state, id);
  return context.make(state, rangeOf(to));
}

const FOLDS: Readonly<Record<string, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "|": (left, right) => left | right,
  "&": (left, right) => left & right,
};
const LARGEST_FOLDED = 2 ** 30;

function binary(context: Context, state: State, instruction: BinaryInstruction): Id {
  const { operator, node } = instruction;
  // The result of an undeclared function has no type, but is most likely of the kind that it meets.
  const { type } = instruction.left.type.kind === "unknown" ? instruction.right : instruction.left;
  const left = context.valueOf(state, instruction.left, node);
  const right = context.valueOf(state, instruction.right, node);
  const first = state.of(left);
  const second = state.of(right);
  const areKnown = isExact(first) && isExact(second);
  if (isComparison(operator)) {
    // No unsigned number is below zero, not even an error value.
    if (type.kind === "integer" && !type.signed && isZero(second) && (operator === "<" || operator === ">="))
      return context.number(Number(operator === ">="));
    if (type.kind === "integer" && !type.signed && isZero(second) && (operator === "<=" || operator === ">"))
      return compare(context, state, { operator: operator === ">" ? "!=" : "==", left, right, ordered: false });
    const isCounted = type.kind === "integer" && (type.signed || (first.low >= 0 && second.low >= 0));
    if (type.kind === "pointer" && first.high > 0 && second.high > 0 && !context.globals.has(right))
      for (const id of [left, right]) inspect(state, id);
    const ordered = isCounted || (type.kind === "float" && areKnown);
    return compare(context, state, { operator: operator as Comparison, left, right, ordered });
  }
  const failure = first.failure ?? second.failure;
  const fold = type.kind === "integer" ? FOLDS[operator] : undefined;
  const isSmall = areKnown && Math.abs(first.low) < LARGEST_FOLDED && Math.abs(second.low) < LARGEST_FOLDED;
  for (const id of [left, right]) useAsData(state, id, node);
  if (fold && isSmall) return context.make(state, ranged(exactly(fold(first.low, second.low)), { failure }));
  // `status |= call()` gathers failures.
  if (operator === "|" && failure && (first.high < 0 || second.high < 0))
    return context.make(state, { low: ANY.low, high: -1, failure });
  const grows = operator === "+" && type.kind === "integer" && first.low >= 0 && second.low >= 0;
  return remembered(
    context,
    state,
    operator,
    [left, right],
    grows ? { low: first.low + second.low, high: ANY.high } : ANY,
  );
}

/** Members past one of unknown size have no offset. This gives each name its own, beyond any real one. */
function inventedOffset(name: string): number {
  let hash = 0;
  for (const character of name) hash = (hash * 31 + character.charCodeAt(0)) % 1_000_003;
  return 2 ** 32 + hash * 4096;
}

function opaque(context: Context, state: State, { node, inputs, target }: Opaque): boolean {
  const values = inputs.map((input) => context.valueOf(state, input, node));
  const [first, second] = values;
  let result: Id | undefined;
  if (node.kind === "member" && first !== undefined)
    result = memberAddress(context, state, first, inventedOffset(node.name), node.path);
  else if (node.kind === "binary" && first !== undefined && second !== undefined) {
    result = isComparison(node.operator)
      ? compare(context, state, { operator: node.operator as Comparison, left: first, right: second, ordered: false })
      : remembered(context, state, node.operator, [first, second], ANY);
  } else {
    // A struct of unknown size is still written through its pointer.
    const operand = node.kind === "assignment" ? pointerIn(node) : undefined;
    if (operand && first !== undefined && !dereference(context, state, first, { node, operand })) return false;
    for (const value of values) {
      expose(context, state, value);
      forget(context, state, value);
    }
    // An undeclared name is most likely a constant. As a statement, it is a macro that may do anything.
    const { statement } = context;
    const isMacro = node.kind === "unknown" && statement.kind === "expression" && statement.expression === node;
    if (isMacro || node.kind === "asm" || node.kind === "broken") state.set({ doubtful: true });
    if (node.kind === "unknown" && node.name) result = context.root(`?${node.name}`, () => ANY);
  }
  return !target || define(state, target, result ?? context.fresh(), node);
}
