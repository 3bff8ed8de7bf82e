// Decides what a call is: the API's, a helper's, or code that cannot be seen.
import { type ApiFacts, apiFacts } from "../../../../runtime/api";
import { type FunctionSymbol, isNamed, withoutCasts } from "../../../../runtime/c";
import type { CallInstruction } from "../../../../runtime/c/ir";
import { isGenerated, isObjectPointer } from "../../../model";
import type { Context } from "../context";
import { expose } from "../exposure";
import type { State } from "../state";
import { resourceOf } from "../values";
import { callApi } from "./api";
import { callHelper } from "./helper";
import { Site } from "./site";
import { callUnknown } from "./unseen";

/** Slots, and the functions whose contracts they have. */
const SLOT_CONTRACTS: Readonly<Record<string, string>> = {
  tp_alloc: "PyType_GenericAlloc",
  tp_free: "PyObject_Free",
  tp_iternext: "PyIter_Next",
};
const BORROWING_SLOTS = /^(tp_(init|hash|setattro?|descr_set)|nb_bool|sq_\w+|mp_\w+)$/;
const SLOT_TYPES: Readonly<Record<string, string>> = {
  allocfunc: "PyType_GenericAlloc",
  freefunc: "PyObject_Free",
  iternextfunc: "PyIter_Next",
  visitproc: "PyObject_GC_IsTracked",
};

/** The API's facts for a function. A compatibility header's copy of one, or another version's, means what the API's does. */
export function factsOf({ name, origin }: FunctionSymbol): ApiFacts | undefined {
  if (origin === "builtin") return apiFacts(name);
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
  if (facts && symbol.origin === "undeclared") return callUndeclared(site, facts);
  if (facts) return callApi(site, facts);
  const definition = symbol.name.endsWith("_AsStruct") ? symbol.definition : undefined;
  const asStruct = definition && isGenerated(definition) ? apiFacts("_HPy_AsStruct_Object") : undefined;
  if (asStruct) return callApi(site, asStruct);
  const summary = surroundings.summaryOf(symbol);
  // Files for different platforms may give one name to unrelated functions.
  const fits =
    instruction.resultType.kind === "unknown" || summary?.definition.type.result.kind === instruction.resultType.kind;
  return summary && fits ? callHelper(site, summary) : callUnknown(site, isPrivateBorrower(symbol.name));
}

/** The call has no type, so its result is followed only where an argument supplies that of an object. */
function callUndeclared(site: Site, facts: ApiFacts): readonly State[] {
  const { context, state, instruction, name } = site;
  if (facts.result.kind === "none" && facts.error === "never") return callApi(site, facts);
  const resultType = facts.result.kind === "none" ? undefined : instruction.argumentTypes.find(isObjectPointer);
  return resultType
    ? callApi(new Site(context, state, { ...instruction, resultType }, name), facts)
    : callUnknown(site);
}

/** The interpreter's private functions borrow their arguments, as its public ones do, unless their names say otherwise. */
function isPrivateBorrower(name: string): boolean {
  return (
    /^_Py[A-Z_]/.test(name) && !/steal|take|set_?item|ref|dealloc|resize|restore|chain|add|append|new|init/i.test(name)
  );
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
    : callUnknown(site, isSlot && BORROWING_SLOTS.test(name));
}

const VISITS: Partial<ApiFacts> = { name: "visit", success: "any", needsThread: false, crashesOnNull: [] };
