// The API functions that an entry in the table cannot describe.
import { type CType, functionNamedBy, pointee } from "../../../runtime/c";
import type { Site } from "./calls";
import { compare, remembered } from "./conditions";
import { type FormatUnit, PARSERS, parseUnitsOf } from "./formats";
import { borrowedItem, expose, forgetContents, load, placeAt, store } from "./memory";
import { acquire, amend, dereference, forget, give, inspect, referenceOf, use } from "./references";
import type { State } from "./state";
import {
  exactly,
  type Facts,
  type Id,
  isZero,
  MAYBE_NULL,
  NOT_NULL,
  NULL,
  newReference,
  type Place,
  rangeOf,
  resourceOf,
} from "./values";

type Special = (site: Site) => readonly State[] | undefined;

/** A `Py_buffer` is followed through its `obj`. */
const BUFFER_OBJECT = 8;

function targetType(site: Site, position: number): CType {
  const type = site.instruction.argumentTypes[position];
  return (type && pointee(type)) ?? { kind: "unknown" };
}

function placeOf({ context, state }: Site, pointer: Id, offset: number = 0): Place {
  return placeAt(context, state, pointer, offset);
}

function write(site: Site, position: number, facts: Facts, offset: number = 0): Id {
  const id = site.context.make(site.state, facts);
  const pointer = site.argument(position);
  if (!isZero(site.state.of(pointer))) store(site.context, site.state, placeOf(site, pointer, offset), id, site.node);
  return id;
}

/** The path on which the call fails with `value`, if this path may. */
function failing(site: Site, value: number, kind: "call" | "allocation" = "call"): readonly State[] {
  if (!site.mayFail) return [];
  const other = site.fork();
  const failure = { node: site.node, name: site.name, kind, success: value === 0 ? NOT_NULL : exactly(0) };
  other.raise(failure, false);
  return [other.returns({ ...exactly(value), failure })];
}

const replace: Special = (site) => {
  const { context, state, node, name } = site;
  const place = placeOf(site, site.argument(0));
  const old = load(context, state, place, targetType(site, 0), node);
  if (name === "Py_SETREF" && !dereference(context, state, old, node, name)) return [];
  // The field's own reference is what goes, so a copy of the pointer is none of this function's.
  if (referenceOf(state, old)?.source === "memory" && referenceOf(state, old)?.count === 0) forget(state, old);
  const local = context.slots.has(place.base);
  const kept = referenceOf(state, old);
  store(context, state, place, name === "Py_CLEAR" ? context.number(0) : site.argument(1), node);
  if (local || (kept && referenceOf(state, old)?.count !== kept.count))
    give(context, state, old, { how: "released", node });
  else if (kept) forget(state, old);
  return [state];
};

const newRef: Special = (site) => {
  use(site.context, site.state, site.argument(0), site.node);
  acquire(site.state, site.argument(0), site.node);
  return [site.returns(site.argument(0))];
};

const duplicate: Special = (site) => {
  const { context, state, node } = site;
  const original = site.argument(1);
  use(context, state, original, node);
  if (isZero(state.of(original))) return [site.returns(original)];
  const { low, high, untyped } = state.of(original);
  const resource = resourceOf(site.instruction.resultType) ?? "handle";
  if (referenceOf(state, original)?.resource === "reference") amend(state, original, { shared: true });
  return [
    site.returns({
      low: Math.max(low, 0),
      high: Math.min(high, 1),
      arbitrary: untyped,
      reference: newReference(resource, "new", node, { shared: true }),
    }),
  ];
};

const isNull: Special = (site) => [
  site.returns(compare(site.context, site.state, "==", site.argument(0), site.context.number(0), false)),
];

const itemAddress: Special = (site) => {
  const { context, state, name } = site;
  const [container, index] = [site.argument(0), site.argument(1)];
  use(context, state, container, site.node);
  if (name === "PyList_GET_ITEM" && referenceOf(state, container)?.source === "argument")
    state.update(container, { mutable: true });
  if (name === "PySequence_Fast_GET_ITEM")
    return [
      site.returns(
        remembered(context, state, "item", container, index, borrowedItem(state, container, index, site.node)),
      ),
    ];
  return [
    site.returns(remembered(context, state, "item", container, index, { ...NOT_NULL, itemOf: { container, index } })),
  ];
};

/** It does not release what the slot held, so whoever read that item now owns it. */
const setItem: Special = (site) => {
  const { context, state, node } = site;
  const [container, index, item] = [site.argument(0), site.argument(1), site.argument(2)];
  use(context, state, container, node);
  for (const [id, { reference }] of state.facts) if (reference?.lender === container) forget(state, id);
  give(context, state, item, { how: "stolen", node });
  const address = remembered(context, state, "item", container, index, { ...NOT_NULL, itemOf: { container, index } });
  state.put({ base: address, key: 0, value: item });
  return [state];
};

const occurred: Special = (site) => {
  const { state } = site;
  const { pending, status } = state;
  if (pending) state.set({ exception: { ...pending, observed: true } });
  if (pending || status.exception === "none") return [site.returns(pending ? NOT_NULL : NULL)];
  if (status.exception === "entry" && status.onEntry) return [site.returns(status.onEntry === "set" ? NOT_NULL : NULL)];
  const set = site.fork();
  if (status.exception === "entry") {
    set.state.set({ onEntry: "set" });
    state.set({ onEntry: "clear" });
  } else {
    set.raise({ node: site.node, name: site.name, kind: "doubtful", success: NULL }, true);
    state.set({ exception: "none" });
  }
  return [site.returns(NULL), set.returns(NOT_NULL)];
};

const clear: Special = (site) => {
  site.useArguments();
  const { pending } = site.state;
  const guessed = pending?.failure.kind === "doubtful" && !pending.observed;
  site.state.set({ exception: "none", ...(guessed ? { doubtful: true } : {}) });
  return [site.returns()];
};

/** The exception becomes references, which are null if there was none. */
const fetch: Special = (site) => {
  const { state, node, name } = site;
  const { exception } = state.status;
  const wasSet = state.pending !== undefined;
  const facts = (certain: boolean): Facts =>
    exception === "none"
      ? NULL
      : {
          ...(wasSet && certain ? NOT_NULL : MAYBE_NULL),
          reference: newReference("reference", "new", node, { shared: true }),
        };
  state.set({ exception: "none" });
  if (name !== "PyErr_Fetch") return [site.returns(facts(true))];
  // Whether the value and the traceback are there goes with the type in ways that only the code knows.
  write(site, 0, facts(true));
  for (const position of [1, 2]) write(site, position, MAYBE_NULL);
  return [state];
};

const restore: Special = (site) => {
  const { context, state, node } = site;
  const first = state.of(site.argument(0));
  for (const id of site.arguments) give(context, state, id, { how: "stolen", node });
  state.set({ exception: isZero(first) ? "none" : "unknown" });
  return [state];
};

const getBuffer: Special = (site) => {
  site.useArguments();
  const failed = failing(site, -1);
  expose(site.context, site.state, site.argument(1));
  if (referenceOf(site.state, site.argument(0))) amend(site.state, site.argument(0), { shared: true });
  openBuffer(site, 1);
  return [site.returns(exactly(0)), ...failed];
};

function openBuffer(site: Site, position: number): void {
  const isLocal = site.context.slots.has(placeOf(site, site.argument(position)).base);
  if (!isLocal) return;
  const buffer = write(
    site,
    position,
    { ...NOT_NULL, reference: newReference("buffer", "new", site.node) },
    BUFFER_OBJECT,
  );
  write(site, position, { ...MAYBE_NULL, reference: newReference("data", "borrowed", site.node, { lender: buffer }) });
}

const releaseBuffer: Special = (site) => {
  const { context, state, node } = site;
  const place = placeOf(site, site.argument(0), BUFFER_OBJECT);
  const cell = state.cell(place.base, place.offset);
  context.needs.opened.add(place.base);
  if (state.of(place.base).within !== undefined) expose(context, state, site.argument(0));
  if (cell) give(context, state, cell.value, { how: "released", node });
  if (cell) state.put({ ...cell, value: context.number(0) });
  return [state];
};

const parse: Special = (site) => {
  const { context, state, node, name } = site;
  const units =
    node.kind === "call" ? (name === "PyArg_UnpackTuple" ? unpackedUnits(site) : parseUnitsOf(node)) : undefined;
  const first = PARSERS.get(name)?.[1] ?? 4;
  for (const id of site.arguments.slice(0, first)) use(context, state, id, node);
  if (!units || units.some(({ argument, count }) => argument + count > site.arguments.length)) {
    for (const id of site.arguments) expose(context, state, id);
    const failed = failing(site, 0);
    return [site.returns(NOT_NULL), ...failed];
  }
  const failed = failing(site, 0);
  const isHpy = name.startsWith("HPy");
  const tracks = isHpy && !isZero(state.of(site.argument(1)));
  const tracker = tracks ? write(site, 1, { ...NOT_NULL, reference: newReference("tracker", "new", node) }) : undefined;
  const fromCaller = isHpy || state.of(site.argument(0)).holdsArguments === true;
  for (const unit of units)
    parseUnit(site, unit, fromCaller, name === "HPyArg_Parse" ? undefined : isHpy ? tracker : site.argument(0));
  return [site.returns(NOT_NULL), ...failed];
};

function unpackedUnits(site: Site): readonly FormatUnit[] {
  const required = site.state.of(site.argument(2)).low;
  return site.arguments
    .slice(4)
    .map((_, index) => ({ unit: "O", argument: 4 + index, count: 1, optional: !(index < required) }));
}

function parseUnit(
  site: Site,
  { unit, argument, count, optional }: FormatUnit,
  fromCaller: boolean,
  lender: Id | undefined,
): void {
  const { context, state, node } = site;
  const position = unit === "O!" ? argument + 1 : argument;
  const place = placeOf(site, site.argument(position));
  if (unit.endsWith("*") && !optional && unit !== "z*") {
    expose(context, state, site.argument(position));
    openBuffer(site, position);
  } else if (/^(O!?|[SUY])$/.test(unit)) {
    const before = state.cell(place.base, place.offset)?.value;
    const fallback = optional && before !== undefined ? state.of(before) : undefined;
    // A default that the function owns makes the variable owned on some calls only.
    const lent =
      !optional ||
      (fallback !== undefined &&
        (isZero(fallback) || (fallback.reference?.count === 0 && fallback.reference.source !== "memory")));
    if (before !== undefined && !lent) forget(state, before);
    const resource = resourceOf(targetType(site, position)) ?? "reference";
    const reference = lent
      ? newReference(resource, fromCaller && resource === "reference" ? "argument" : "borrowed", node, { lender })
      : undefined;
    const range = !optional || (fallback && fallback.low > 0) ? NOT_NULL : MAYBE_NULL;
    const failure =
      optional && fallback && isZero(fallback) && fromCaller
        ? ({ node, name: site.name, kind: "absent", success: NOT_NULL } as const)
        : undefined;
    write(site, position, { ...range, reference, failure, untyped: unit === "O" && fromCaller ? true : undefined });
  } else {
    for (let offset = 0; offset < count; offset++) {
      const written = site.written(argument + offset);
      if (written && functionNamedBy(written)) continue;
      const target = placeOf(site, site.argument(argument + offset));
      const type = targetType(site, argument + offset);
      if (type.kind === "record" || unit === "O&") expose(context, state, site.argument(argument + offset));
      if (context.slots.has(target.base) && type.kind === "record") forgetContents(state, target.base);
      else if (type.kind !== "record") write(site, argument + offset, rangeOf(type));
    }
  }
}

const forgetTracked: Special = (site) => {
  for (const [id, { reference }] of site.state.facts)
    if (reference?.lender === site.argument(1)) forget(site.state, id);
  return [site.state];
};

/** After a store, the field is empty only if the handle was. */
const storeField: Special = (site) => {
  const { context, state, node, name } = site;
  const [pointer, handle] =
    name === "HPyField_Store" ? [site.argument(2), site.argument(3)] : [site.argument(1), site.argument(2)];
  site.useArguments();
  const { low, high } = state.of(handle);
  store(context, state, placeOf(site, pointer), context.make(state, { low, high }), node);
  return [state];
};

/** The struct stands for the instance, whichever handle it came from. */
const asStruct: Special = (site) => {
  const { context, state } = site;
  const handle = site.argument(1);
  use(context, state, handle, site.node);
  inspect(state, handle);
  return [
    site.returns(handle === context.self ? handle : remembered(context, state, "struct", handle, undefined, NOT_NULL)),
  ];
};

const newObject: Special = (site) => {
  site.useArguments();
  const failed = failing(site, 0, "allocation");
  write(site, 2, NOT_NULL);
  return [site.returns({ ...NOT_NULL, reference: newReference("handle", "new", site.node) }), ...failed];
};

const SPECIALS: readonly (readonly [RegExp, Special])[] = [
  [/^Py_(CLEAR|X?SETREF)$/, replace],
  [/^_?Py_X?NewRef$|^PyObject_SelfIter$/, newRef],
  [/^HPy_(Dup|AsPyObject|FromPyObject)$/, duplicate],
  [/^HPy(Field)?_IsNull$/, isNull],
  [/^Py(Tuple|List|Sequence_Fast)_GET_ITEM$/, itemAddress],
  [/^Py(Tuple|List|StructSequence)_SET_ITEM$/, setItem],
  [/^H?PyErr_Occurred$/, occurred],
  [/^H?PyErr_(Clear|Print(Ex)?|WriteUnraisable|FormatUnraisable)$|^_PyErr_WriteUnraisableMsg$/, clear],
  [/^PyErr_(Fetch|GetRaisedException)$/, fetch],
  [/^PyErr_(Restore|SetRaisedException)$|^_PyErr_ChainExceptions1?$/, restore],
  [/^PyObject_GetBuffer$/, getBuffer],
  [/^PyBuffer_Release$/, releaseBuffer],
  [/^H?PyArg_(Parse(Tuple|TupleAndKeywords|Keywords|KeywordsDict)?|UnpackTuple)$/, parse],
  [/^HPyTracker_ForgetAll$/, forgetTracked],
  [/^HPy(Field|Global)_Store$/, storeField],
  [/^_HPy_AsStruct_/, asStruct],
  [/^_?HPy_New$/, newObject],
];

const byName = new Map<string, Special | undefined>();

/** Undefined if the table's entry is enough. */
export function specialCall(site: Site): readonly State[] | undefined {
  if (!byName.has(site.name)) byName.set(site.name, SPECIALS.find(([pattern]) => pattern.test(site.name))?.[1]);
  return byName.get(site.name)?.(site);
}
