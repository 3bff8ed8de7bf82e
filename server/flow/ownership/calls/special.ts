// The API functions that an entry in the table cannot describe.
import type { ApiFacts } from "../../../../runtime/api";
import { compare, remembered } from "../conditions";
import { borrowedItem, isVariable, load } from "../memory";
import { isZero, NOT_NULL } from "../ranges";
import { acquire, amend, dereference, downcast, forget, give, inspect, referenceOf, use } from "../references";
import type { State } from "../state";
import { store } from "../stores";
import { type Id, newReference, ranged, resourceOf } from "../values";
import { getBuffer, releaseBuffer } from "./buffers";
import { clear, fetch, matches, normalize, occurred, restore } from "./exceptions";
import { errorValue, failingPath } from "./failures";
import { parseArguments } from "./formats";
import type { Site } from "./site";

type Special = (site: Site, facts: ApiFacts) => readonly State[];

/** `Py_CLEAR` and `Py_SETREF`: the store comes first, then the release. */
const replace: Special = (site, { name }) => {
  const { context, state, node } = site;
  const place = site.target(0);
  const old = load(context, state, place, site.targetType(0), node);
  const operand = site.written(0);
  if (name === "Py_SETREF" && !dereference(context, state, old, { node, user: name, operand })) return [];
  const value = name === "Py_CLEAR" ? context.number(0) : site.argument(1);
  const cell = state.cell(place.base, place.offset);
  const isOutput = cell?.stored === true && isVariable(context, place.base);
  const isField = !context.slots.has(place.base) && !isOutput && referenceOf(state, old)?.source !== "parameter";
  // A field's own reference is what goes, whatever else this function has of the object.
  if (isField && cell) {
    const reference = referenceOf(state, old);
    if (reference?.source === "memory" && reference.count < 0 && reference.given?.how === "released")
      context.report(state, node, { kind: "double-release", reference, earlier: reference.given });
    if (!reference || reference.count <= reference.slack) forget(context, state, old);
    state.put(cell, context.number(0));
  }
  store(context, state, place, value, node);
  if (!isField) give(context, state, old, { how: "released", node });
  return [state];
};

const newRef: Special = (site) => {
  const { context, state, node } = site;
  use(context, state, site.argument(0), node);
  acquire(context, state, site.argument(0), node);
  return [site.returns(site.argument(0))];
};

const duplicate: Special = (site) => {
  const { context, state, node } = site;
  const original = site.argument(1);
  use(context, state, original, node);
  const { low, high, foreign, type, reference } = state.of(original);
  if (isZero(state.of(original))) return [site.returns(original)];
  if (reference?.resource === "reference") amend(state, original, { shared: true });
  const resource = resourceOf(site.instruction.resultType) ?? "handle";
  const copy = newReference(resource, "new", node, { shared: true });
  const isChosen = foreign && reference?.source !== "parameter";
  return [site.returns({ low: Math.max(low, 0), high: Math.min(high, 1), foreign: isChosen, type, reference: copy })];
};

const isNull: Special = (site) => {
  const { context, state } = site;
  return [
    site.returns(
      compare(context, state, { operator: "==", left: site.argument(0), right: context.number(0), ordered: false }),
    ),
  ];
};

function itemAddress({ context, state }: Site, container: Id, index: Id): Id {
  return remembered(context, state, "item", [container, index], ranged(NOT_NULL, { itemOf: { container, index } }));
}

const getItem: Special = (site, { name }) => {
  const { context, state, node } = site;
  const [container, index] = [site.argument(0), site.argument(1)];
  use(context, state, container, node);
  if (name === "PyList_GET_ITEM" && state.of(container).reference) state.update(container, { type: "list" });
  if (name !== "PySequence_Fast_GET_ITEM") return [site.returns(itemAddress(site, container, index))];
  return [
    site.returns(
      remembered(context, state, "fast item", [container, index], borrowedItem(state, container, index, node)),
    ),
  ];
};

const itemArray: Special = (site) => {
  site.useArguments();
  return [
    site.returns(
      ranged(NOT_NULL, { reference: newReference("data", "borrowed", site.node, { lender: site.argument(0) }) }),
    ),
  ];
};

/** It does not release what the slot held, so whoever read that item now owns it. */
const setItem: Special = (site) => {
  const { context, state, node } = site;
  const [container, index, item] = [site.argument(0), site.argument(1), site.argument(2)];
  use(context, state, container, node);
  for (const [id, { reference }] of state.facts) {
    if (reference?.lender !== container) continue;
    const isRead = reference.source === "borrowed" && reference.variable && reference.count === 0 && !reference.exposed;
    if (isRead && reference.key === index && id !== item)
      amend(state, id, { source: "new", count: 1, shared: true, lender: undefined, key: undefined, origin: node });
    else if (!(index < 0 && (reference.key ?? 0) < 0 && reference.key !== index)) forget(context, state, id);
  }
  const base = itemAddress(site, container, index);
  const old = state.cell(base, 0);
  // What was put there only for the length of a call is taken out again.
  if (old?.stored && (referenceOf(state, old.value)?.count ?? 0) < 0) acquire(context, state, old.value, node);
  give(context, state, item, { how: "stolen", node });
  state.put({ base, key: 0, value: item, stored: true });
  return [state];
};

const forgetTracked: Special = (site) => {
  const { context, state } = site;
  for (const [id, { reference }] of state.facts) if (reference?.lender === site.argument(1)) forget(context, state, id);
  return [state];
};

/** The tracker closes the handle from now on. */
const track: Special = (site, facts) => {
  const { context, state, node } = site;
  const handle = site.argument(2);
  site.useArguments();
  give(context, state, handle, { how: "stolen", node });
  if (referenceOf(state, handle)?.count === 0) amend(state, handle, { lender: site.argument(1), shared: false });
  const failed = failingPath(site, facts);
  return [site.returns({ low: 0, high: 0 }), ...(failed ? [failed.returns(errorValue(failed, facts))] : [])];
};

/** An empty field or global crashes the load. */
const loadField: Special = (site, { name }) => {
  const position = name === "HPyField_Load" ? 2 : 1;
  site.useArguments();
  if (!dereference(site.context, site.state, site.argument(position), site.useOf(position))) return [];
  return [site.returns(ranged(NOT_NULL, { reference: newReference("handle", "new", site.node, { shared: true }) }))];
};

/** After a store, the field is empty only if the handle was. */
const storeField: Special = (site, { name }) => {
  const { context, state, node } = site;
  const position = name === "HPyField_Store" ? 2 : 1;
  site.useArguments();
  const { low, high } = site.factsAt(position + 1);
  store(context, state, site.target(position), context.make(state, { low, high }), node);
  return [state];
};

/** The struct stands for the instance, whichever handle it came from. */
const asStruct: Special = (site) => {
  const { context, state } = site;
  const handle = site.argument(1);
  use(context, state, handle, site.node);
  downcast(context, state, handle, site.useOf(1));
  inspect(state, handle);
  return [site.returns(handle === context.self ? handle : remembered(context, state, "struct", [handle], NOT_NULL))];
};

const newObject: Special = (site, facts) => {
  site.useArguments();
  const failed = failingPath(site, facts);
  site.write(2, NOT_NULL);
  const made = site.returns(ranged(NOT_NULL, { reference: newReference("handle", "new", site.node) }));
  return [made, ...(failed ? [failed.returns(errorValue(failed, facts))] : [])];
};

const SPECIALS: readonly (readonly [RegExp, Special])[] = [
  [/^Py_(CLEAR|X?SETREF)$/, replace],
  [/^_?Py_X?NewRef$|^PyObject_SelfIter$/, newRef],
  [/^HPy_(Dup|AsPyObject|FromPyObject)$/, duplicate],
  [/^HPy(Field)?_IsNull$/, isNull],
  [/^Py(Tuple|List|Sequence_Fast)_GET_ITEM$/, getItem],
  [/^Py(Tuple|List|StructSequence)_SET_ITEM$/, setItem],
  [/^PySequence_Fast_ITEMS$/, itemArray],
  [/^H?PyErr_Occurred$/, occurred],
  [/^H?PyErr_ExceptionMatches$/, matches],
  [/^H?PyErr_(Clear|Print(Ex)?|WriteUnraisable|FormatUnraisable)$|^_PyErr_WriteUnraisableMsg$/, clear],
  [/^PyErr_(Fetch|GetRaisedException)$/, fetch],
  [/^PyErr_(Restore|SetRaisedException)$|^_PyErr_ChainExceptions1?$/, restore],
  [/^PyErr_NormalizeException$/, normalize],
  [/^PyObject_GetBuffer$/, getBuffer],
  [/^PyBuffer_Release$/, releaseBuffer],
  [/^H?PyArg_(Parse(Tuple|TupleAndKeywords|Keywords|KeywordsDict)?|UnpackTuple)$/, parseArguments],
  [/^HPyTracker_ForgetAll$/, forgetTracked],
  [/^HPyTracker_Add$/, track],
  [/^HPy(Field|Global)_Store$/, storeField],
  [/^HPy(Field|Global)_Load$/, loadField],
  [/^_HPy_AsStruct_/, asStruct],
  [/^_?HPy_New$/, newObject],
];

const byName = new Map<string, Special | undefined>();

/** Undefined if the table's entry is enough. */
export function specialCall(name: string): Special | undefined {
  if (!byName.has(name)) byName.set(name, SPECIALS.find(([pattern]) => pattern.test(name))?.[1]);
  return byName.get(name);
}
