// Decides what a call is: the API's, a helper's, or code that cannot be seen.
import { type ApiFacts, apiFacts } from "../../../../runtime/api";
import { type FunctionSymbol, isNamed, withoutCasts } from "../../../../runtime/c";
import type { CallInstruction } from "../../../../runtime/c/ir";
import { isGenerated } from "../../../model";
import type { Context } from "../context";
import { expose, invalidateStored, isVariable, pointerIn } from "../memory";
import { MAYBE_NULL, NOT_NULL, rangeOf } from "../ranges";
import { amend, dereference, forget, inspect } from "../references";
import type { State } from "../state";
import { calleeName } from "../usage";
import { newReference, resourceOf } from "../values";
import { callApi } from "./api";
import { callHelper } from "./helper";
import { Site } from "./site";

/** Slots, and the functions whose contracts they have. */
const SLOT_CONTRACTS: Readonly<Record<string, string>> = {
  tp_alloc: "PyType_GenericAlloc",
  tp_free: "PyObject_Free",
  tp_iternext: "PyIter_Next",
};
const SLOT_TYPES: Readonly<Record<string, string>> = {
  allocfunc: "PyType_GenericAlloc",
  freefunc: "PyObject_Free",
  iternextfunc: "PyIter_Next",
  visitproc: "PyObject_GC_IsTracked",
};

/** The API's facts for a function. A compatibility header's own copy of one means what the API's does. */
export function factsOf({ name, origin }: FunctionSymbol): ApiFacts | undefined {
  if (origin === "builtin") return apiFacts(name);
  if (origin === "undeclared") return undefined;
  const facts = /^_?Py[A-Z_]/.test(name) ? apiFacts(name) : undefined;
  return facts?.listed ? facts : undefined;
}

export function call(context: Context, state: State, instruction: CallInstruction): readonly State[] {
  const { callee } = instruction;
  const { surroundings } = context;
  const symbol = callee.kind === "global" && callee.symbol.kind === "function" ? callee.symbol : undefined;
  if (!symbol) return callThroughPointer(context, state, instruction);
  const site = new Site(context, state, instruction, symbol.name);
  if (symbol.name.startsWith("__builtin_expect")) return [site.returns(site.argument(0))];
  if (symbol.origin === "compiler" && !/atomic|sync/.test(symbol.name)) {
    for (const id of site.arguments) expose(context, state, id);
    return [site.returns()];
  }
  const facts = factsOf(symbol) ?? surroundings.statedFacts(symbol);
  if (facts) return callApi(site, facts);
  const definition = symbol.name.endsWith("_AsStruct") ? symbol.definition : undefined;
  const asStruct = definition && isGenerated(definition) ? apiFacts("_HPy_AsStruct_Object") : undefined;
  if (asStruct) return callApi(site, asStruct);
  const summary = surroundings.summaryOf(symbol);
  return summary ? callHelper(site, summary) : callUnknown(site);
}

function callThroughPointer(context: Context, state: State, instruction: CallInstruction): readonly State[] {
  const { node, resultType } = instruction;
  const callee = node.kind === "call" ? withoutCasts(node.callee) : undefined;
  const pointer = callee?.kind === "dereference" ? withoutCasts(callee.operand) : callee;
  const name = pointer?.kind === "member" ? pointer.name : pointer?.kind === "name" ? pointer.symbol.name : "";
  const site = new Site(context, state, instruction, name);
  const isSlot = pointer?.kind === "member" && pointer.path.at(-1)?.owner.builtin === true;
  const standIn = isSlot
    ? SLOT_CONTRACTS[name]
    : Object.entries(SLOT_TYPES).find(([type]) => pointer && isNamed(pointer.type, type))?.[1];
  const facts = standIn && apiFacts(standIn);
  if (facts) return callApi(site, standIn === SLOT_TYPES.visitproc ? { ...facts, ...VISITS } : facts);
  const generic =
    isSlot && resourceOf(resultType) && /^(tp|nb|sq|mp|am)_/.test(name) ? apiFacts("PyObject_Call") : undefined;
  return generic
    ? callApi(site, {
        ...generic,
        name,
        crashesOnNull: [],
        raisesOnNull: [],
        expects: [],
        failsOn: name === "tp_new" ? "memory" : "anything",
      })
    : callUnknown(site);
}

const VISITS: Partial<ApiFacts> = { name: "visit", success: "any", needsThread: false, crashesOnNull: [] };

/** It may keep, release or change anything that it is given, and may set or clear the exception. */
function callUnknown(site: Site): readonly State[] {
  const { context, state, node, instruction } = site;
  site.useArguments();
  // The address of a member of null is not even null, so nothing can test for it.
  for (const [position, id] of site.arguments.entries()) {
    const operand = pointerIn(site.written(position));
    if (state.of(id).address && operand && !dereference(context, state, id, { node, operand })) return [];
  }
  let answersThroughPointer = false;
  const callee = node.kind === "call" ? calleeName(node) : undefined;
  const usage = callee === undefined ? undefined : context.surroundings.usageOf(callee);
  for (const [position, id] of site.arguments.entries()) {
    answersThroughPointer ||= isVariable(context, state.of(id).address?.base ?? id);
    expose(context, state, id);
    if (usage?.borrows.includes(position)) {
      amend(state, id, { shared: true, backed: true });
      inspect(state, id);
    } else forget(context, state, id);
    if (id === context.self) state.set({ guarded: true });
    if (context.operands.includes(id)) for (const operand of context.operands) inspect(state, operand);
    // It may be what tests for the failure.
    if (state.unnoticed(id)) state.set({ doubtful: true });
  }
  invalidateStored(context, state);
  context.callsUnknown = true;
  site.mayRaise();
  // Whether the result is owned may be one of its other answers.
  const resource = answersThroughPointer ? undefined : resourceOf(instruction.resultType);
  const range = resource ? MAYBE_NULL : rangeOf(instruction.resultType);
  if (usage?.givesNew) context.released.add(node);
  // Why it fails is not known, so that counts as unlikely as running out of memory.
  const failure =
    usage?.givesNull && callee
      ? ({ node, name: callee, kind: "allocation", success: NOT_NULL, isGuessed: true } as const)
      : undefined;
  return [
    site.returns({ ...range, failure, unseen: true, reference: resource && newReference(resource, "presumed", node) }),
  ];
}
