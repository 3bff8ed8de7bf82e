// What each instruction does to a state. Most give one state back; a call may give several, and a crash none.
import { apiFacts } from "../../../runtime/api";
import { type CType, withoutCasts } from "../../../runtime/c";
import {
  type BinaryInstruction,
  type CallInstruction,
  type Instruction,
  isComparison,
  type MemoryPlace,
  type Move,
  type Operand,
} from "../../../runtime/c/ir";
import { isGenerated } from "../../model";
import { callApi } from "./api-calls";
import { callUnknown, Site } from "./calls";
import { compare, remembered, useAsData } from "./conditions";
import type { Context } from "./context";
import { callHelper } from "./helper-calls";
import { expose, forgetContents, load, placeAt, reach, store } from "./memory";
import { forget, inspect, settle } from "./references";
import type { State } from "./state";
import { ANY, type Id, NOT_NULL, rangeOf } from "./values";

export function execute(context: Context, state: State, instruction: Instruction): readonly State[] {
  if (instruction.kind === "call") return call(context, state, instruction);
  return step(context, state, instruction) ? [state] : [];
}

function step(context: Context, state: State, instruction: Exclude<Instruction, CallInstruction>): boolean {
  const { node } = instruction;
  const value = (operand: Operand): Id => context.valueOf(state, operand, node);
  const define = (id: Id): boolean => {
    if ("target" in instruction && instruction.target) state.registers.set(instruction.target.id, id);
    return true;
  };
  switch (instruction.kind) {
    case "statement":
      context.statement = node;
      return true;
    case "atomic":
      return true;
    case "declare":
    case "va-arg":
      return define(context.fresh());
    case "copy":
      return define(value(instruction.source));
    case "convert":
      return define(convert(context, state, instruction, value(instruction.source)));
    case "unary": {
      const source = value(instruction.source);
      const { low, high } = state.of(source);
      useAsData(state, source, node);
      return define(low === high && instruction.operator === "-" ? context.number(-low || 0) : context.fresh());
    }
    case "binary":
      return define(binary(context, state, instruction, value(instruction.left), value(instruction.right)));
    case "slot":
      return define(context.slot(instruction.slot));
    case "member": {
      const { place } = instruction;
      const address = placeAt(context, state, value(place.address), place.offset, place.path.at(-1));
      return define(
        address.offset === 0 && place.path.at(-1)?.name === "ob_base"
          ? address.base
          : context.make(state, { ...NOT_NULL, address }),
      );
    }
    case "element": {
      const [base, index] = [value(instruction.base), value(instruction.index)];
      const { low, high } = state.of(index);
      const address = placeAt(context, state, base, low === high ? low * instruction.stride : 0);
      useAsData(state, index, node);
      const isFixed = low === high && (instruction.index.kind === "constant" || context.slots.has(address.base));
      if (isFixed) return define(context.make(state, { ...NOT_NULL, address: { ...address, holder: undefined } }));
      const within = state.of(address.base).within ?? address.base;
      return define(
        remembered(context, state, `element ${address.offset}`, address.base, index, { ...NOT_NULL, within }),
      );
    }
    case "load": {
      const place = reach(context, state, instruction.place, node);
      return (
        place !== undefined &&
        define(
          instruction.place.bitField
            ? bits(context, state, place.base, instruction.place)
            : load(context, state, place, instruction.place.type, node),
        )
      );
    }
    case "store": {
      const place = reach(context, state, instruction.place, node);
      const source = value(instruction.source);
      if (place && !context.slots.has(place.base)) useAsData(state, source, node);
      if (place && instruction.place.bitField)
        state.put({ base: place.base, key: bitKey(instruction.place), value: source });
      else if (place) store(context, state, place, source, node);
      return place !== undefined;
    }
    case "copy-bytes":
    case "zero-bytes": {
      const place = reach(context, state, instruction.place, node);
      if (instruction.kind === "copy-bytes") expose(context, state, value(instruction.source));
      if (place) forgetContents(state, place.base);
      return place !== undefined;
    }
    case "release":
      for (const cell of state.placesIn(context.slot(instruction.slot))) {
        state.drop(cell);
        const heldElsewhere = [
          ...state.registers.values(),
          ...[...state.cells.values()].map((other) => other.value),
        ].includes(cell.value);
        if (heldElsewhere || cell.value < 0) continue;
        settle(context, state, cell.value, context.statement, instruction.slot.variable);
        forget(state, cell.value);
      }
      return true;
    case "opaque":
      for (const input of instruction.inputs.map(value)) {
        expose(context, state, input);
        forget(state, input);
      }
      // An undeclared name is most likely a constant. As a statement, it is a macro that may do anything.
      if (node.kind === "unknown" && context.statement.kind === "expression" && context.statement.expression === node)
        state.set({ doubtful: true });
      if (node.kind === "asm" || node.kind === "broken") state.set({ doubtful: true });
      return define(node.kind === "unknown" && node.name ? context.root(`?${node.name}`, () => ANY) : context.fresh());
  }
}

function bitKey({ offset, bitField }: MemoryPlace): string {
  return `bits ${offset} ${bitField?.shift}`;
}

function bits(context: Context, state: State, base: Id, place: MemoryPlace): Id {
  return remembered(context, state, bitKey(place), base, undefined, ANY);
}

function convert(context: Context, state: State, { source, target, node }: Move, id: Id): Id {
  const [from, to] = [source.type, target.type];
  if (to.kind === "integer" && to.rank === "bool") return compare(context, state, "!=", id, context.number(0), false);
  const { low, high } = state.of(id);
  const isNumber = (type: CType): boolean => type.kind === "integer" || type.kind === "float";
  const narrows =
    to.kind === "integer" && (from.kind === "float" || (from.kind === "integer" && from.size > to.size && to.size < 4));
  if (narrows && !(low >= (to.signed ? -128 : 0) && high < 128)) {
    useAsData(state, id, node);
    return context.fresh();
  }
  // A number that becomes a pointer, or the reverse, keeps only whether it is zero.
  const crosses = (isNumber(from) && to.kind === "pointer") || (from.kind === "pointer" && isNumber(to));
  if (!crosses || (high === low && low === 0)) return id;
  forget(state, id);
  return context.make(state, rangeOf(to));
}

const FOLDS: Readonly<Record<string, (left: number, right: number) => number>> = {
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "|": (left, right) => left | right,
  "&": (left, right) => left & right,
};

function binary(
  context: Context,
  state: State,
  { operator, node, left: { type } }: BinaryInstruction,
  left: Id,
  right: Id,
): Id {
  const [first, second] = [state.of(left), state.of(right)];
  if (isComparison(operator)) {
    const ordered = type.kind === "integer" && (type.signed || (first.low >= 0 && second.low >= 0));
    const foldsFloats = type.kind === "float" && first.low === first.high && second.low === second.high;
    if (type.kind === "pointer" && first.high > 0 && second.high > 0)
      for (const id of [left, right]) inspect(state, id);
    return compare(context, state, operator, left, right, ordered || foldsFloats);
  }
  for (const id of [left, right]) useAsData(state, id, node);
  const isSmall =
    Math.abs(first.low) < 2 ** 30 &&
    Math.abs(second.low) < 2 ** 30 &&
    first.low === first.high &&
    second.low === second.high;
  const fold = type.kind === "integer" && isSmall ? FOLDS[operator] : undefined;
  if (fold)
    return context.make(state, {
      low: fold(first.low, second.low),
      high: fold(first.low, second.low),
      failure: first.failure ?? second.failure,
    });
  const range =
    operator === "+" && type.kind === "integer" ? { low: first.low + second.low, high: Number.POSITIVE_INFINITY } : ANY;
  return remembered(context, state, operator, left, right, Number.isNaN(range.low) ? ANY : range);
}

function call(context: Context, state: State, instruction: CallInstruction): readonly State[] {
  const { callee, node } = instruction;
  const { model } = context.surroundings;
  const symbol = callee.kind === "global" && callee.symbol.kind === "function" ? callee.symbol : undefined;
  const slot = node.kind === "call" ? withoutCasts(node.callee) : undefined;
  const name = symbol?.name ?? (slot?.kind === "member" ? slot.name : "");
  const site = new Site(context, state, instruction, name);
  if (name.startsWith("__builtin_expect")) return [site.returns(site.argument(0))];
  if (symbol?.origin === "compiler") {
    for (const id of site.arguments) expose(context, state, id);
    if (/atomic|sync/.test(name)) return [callUnknown(site)];
    return [site.returns()];
  }

  const definition = symbol && model.program.definitionOf(symbol, model.program.unitOf(context.ir.definition));
  const standIn =
    definition && isGenerated(definition) && name.endsWith("_AsStruct")
      ? "_HPy_AsStruct_Object"
      : !symbol
        ? SLOT_STAND_INS.get(name)
        : undefined;
  // A compatibility header's own copy of an API function means what the API's does.
  const isApi =
    symbol?.origin === "builtin" || (definition !== undefined && /^_?Py[A-Z_]/.test(name) && apiFacts(name)?.listed);
  const facts = standIn ? apiFacts(standIn) : isApi ? apiFacts(name) : undefined;
  if (facts) return callApi(standIn ? new Site(context, state, instruction, standIn) : site, facts);
  const summary = definition && context.surroundings.summaryOf(definition);
  return summary ? callHelper(site, summary) : [callUnknown(site)];
}

/** Slots that always do what these functions do. */
const SLOT_STAND_INS = new Map([
  ["tp_alloc", "PyType_GenericAlloc"],
  ["tp_free", "PyObject_Free"],
]);
