// A call of the API or of libc, by its entry in the table.
import { type ApiFacts, isKindOf, type Ownership, subjectOf } from "../../../../runtime/api";
import type { CType } from "../../../../runtime/c";
import { remembered } from "../conditions";
import { expose, forgetContents, invalidateStored, reclaim } from "../exposure";
import { borrowedItem, load } from "../memory";
import { isZero, MAYBE_NULL, NATURAL, NOT_NULL, NULL, type Range, rangeOf } from "../ranges";
import { acquire, amend, dereference, downcast, forget, give, inspect, referenceOf, use, vet } from "../references";
import type { State } from "../state";
import { type Facts, type Failure, type Id, newReference, ranged, resourceOf } from "../values";
import { changeAttachment } from "./attachment";
import { errorValue, failingPath, passesFailureOn, successRange } from "./failures";
import { formatArguments } from "./formats";
import { changeContainer } from "./loans";
import type { Site } from "./site";
import { specialCall } from "./special";

/** These take any object, and say nothing of its type. */
const NEUTRAL =
  /^(Py_X?(INCREF|DECREF|NewRef|SETREF)|PyObject_(IsTrue|Repr|Str|Hash)|HPy_(Dup|Close|IsNull|IsTrue|Repr|Str|Hash))$/;
/** These take an object as a `void *`, and do not keep it. */
const TRACKING = /^PyObject_GC_(Un)?Track$/;
const PROTOCOL_TEST = /^H?Py(Sequence|Mapping|Number|Callable|Index)_Check$/;
/** The same arguments give the same answer. */
const REPEATABLE =
  /^(_?H?Py\w*_(Check(Exact)?|TypeCheck|Is(None|True|False)?|IS_TYPE)|Py_TYPE|PyType_(IsSubtype|HasFeature)|PyTuple_GET_SIZE)$/;

/** What a function's name says of it. */
interface Traits {
  readonly isNeutral: boolean;
  /** Half of all calls are these, and nothing that follows the count applies to them. */
  readonly onlyCounts: boolean;
  readonly isRepeatable: boolean;
  readonly isCall: boolean;
  readonly isOfMemory: boolean;
}

const TRAITS = new Map<string, Traits>();

function traitsOf({ name }: ApiFacts): Traits {
  let traits = TRAITS.get(name);
  if (!traits) {
    traits = {
      isNeutral: NEUTRAL.test(name),
      onlyCounts: /^Py_X?(INC|DEC)REF$/.test(name),
      isRepeatable: REPEATABLE.test(name),
      isCall: /Call|call/.test(name),
      isOfMemory: name.startsWith("mem"),
    };
    TRAITS.set(name, traits);
  }
  return traits;
}

export function callApi(site: Site, facts: ApiFacts): readonly State[] {
  const { context, state, node } = site;
  if (changeAttachment(site)) return [site.givesPointer ? site.returns(NOT_NULL) : site.returns()];
  if (facts.needsThread && facts.family !== "libc") site.requireThread();
  if (!checkArguments(site, facts)) return [];
  const special = specialCall(facts.name)?.(site, facts);
  if (special) return special;

  const formatted = formatArguments(site, facts.name);
  const stolen = formatted ? [...facts.steals, ...formatted.stolen] : facts.steals;
  for (let position = 0; position < site.arguments.length; position++)
    if (!facts.releases.includes(position) && !stolen.includes(position))
      use(context, state, site.argument(position), node);
  if (facts.error === "never" && traitsOf(facts).isRepeatable) return [site.returns(repeatedAnswer(site, facts))];
  site.useAsData();
  const subject = site.factsAt(subjectOf(facts));
  const passesOn = passesFailureOn(site, facts, formatted?.objects ?? []);
  for (const position of facts.acquires) acquire(context, state, site.argument(position), node);
  for (const position of facts.releases) give(context, state, site.argument(position), { how: "released", node });
  if (traitsOf(facts).onlyCounts) return [site.returns()];
  for (const position of stolen) steal(site, position);
  const failed = passesOn ? undefined : failingPath(site, facts);
  touchArguments(site, facts, formatted?.unreadable === true);
  if (failed) {
    touchArguments(failed, facts, formatted?.unreadable === true);
    writeOutputs(failed, facts, NULL);
    failed.returns(errorValue(failed, facts));
  }
  if (passesOn || facts.error === "always") {
    for (const position of facts.error === "always" ? facts.retains : [])
      amend(state, site.argument(position), { shared: true });
    writeOutputs(site, facts, NULL);
    return [site.returns(errorValue(site, facts))];
  }

  for (const position of facts.raisesOnNull) {
    const known = site.factsAt(position);
    if (known.low === 0 && known.high === 1) state.update(site.argument(position), { low: 1 });
  }
  for (const position of facts.stealsOnSuccess) steal(site, position);
  share(site, facts.retains);
  share(site, packedPositions(site, facts));
  if (formatted) share(site, formatted.objects);
  if (facts.runsCode && traitsOf(facts).isCall) share(site, [...site.arguments.keys()]);
  for (const position of facts.changes)
    changeContainer(site, site.argument(position), facts.name, site.arguments.slice(position + 1, position + 2));
  for (const { argument, type } of facts.expects)
    if (site.factsAt(argument).reference)
      state.update(site.argument(argument), { type: site.factsAt(argument).type ?? type, untyped: undefined });
  // A lookup that answers 0 or 1 has written null for the first.
  const absent = facts.outputs.length > 0 && facts.success === "boolean" ? site.fork() : undefined;
  if (absent) writeOutputs(absent, facts, NULL, absenceOf(site, facts, subject));
  writeOutputs(site, facts, absent ? NOT_NULL : MAYBE_NULL);
  const states = [site.returns(absent ? NOT_NULL : resultOf(site, facts, subject))];
  if (absent) states.push(absent.returns(NULL));
  if (failed) states.push(failed.state);
  return states;
}

/** Something else may now own these arguments too. */
function share(site: Site, positions: readonly number[]): void {
  for (let index = 0; index < positions.length; index++) {
    const id = site.argument(positions[index] as number);
    if (referenceOf(site.state, id)?.resource === "reference") amend(site.state, id, { shared: true });
  }
}

/** The positions of the arguments that go into a new container. */
function packedPositions({ arguments: given }: Site, { packsFrom }: ApiFacts): readonly number[] {
  return packsFrom === undefined ? [] : [...given.keys()].slice(packsFrom);
}

/** False if one of them makes the call crash. */
function checkArguments(site: Site, facts: ApiFacts): boolean {
  const { context, state } = site;
  const { crashesOnNull, packsFrom } = facts;
  for (const position of packsFrom === undefined
    ? crashesOnNull
    : [...crashesOnNull, ...packedPositions(site, facts)]) {
    const id = site.arguments[position];
    if (id !== undefined && !dereference(context, state, id, site.useOf(position))) return false;
  }
  for (const position of facts.deletesOnNull) {
    const isFailure = site.factsAt(position).failure?.kind !== "absent" && site.factsAt(position).failure;
    if (isFailure && !dereference(context, state, site.argument(position), site.useOf(position))) return false;
  }
  for (const { argument, type, checked } of facts.expects) {
    if (!checked) downcast(context, state, site.argument(argument), site.useOf(argument));
    const known = site.factsAt(argument).type;
    // The code has made sure of another type, so this path cannot be one that it means.
    if (!checked && known && !isKindOf(known, type) && !isKindOf(type, known)) state.set({ doubtful: true });
  }
  return true;
}

function repeatedAnswer(site: Site, facts: ApiFacts): Id {
  const { context, state } = site;
  const position = subjectOf(facts);
  const [subject, other] = [site.argument(position), site.arguments[position + 1]];
  const isTypeTest = /Check|IS_TYPE/.test(facts.name);
  if (!PROTOCOL_TEST.test(facts.name)) vet(context, state, subject);
  // A function that asks what its instance is does not trust the order of its operands.
  if (subject === context.self && context.entry?.role === "tp_richcompare")
    for (const id of context.parameters) inspect(state, id);
  if (!isTypeTest && context.operands.includes(subject))
    for (const operand of context.operands) inspect(state, operand);
  if (/_Is(None|True|False)?$/.test(facts.name) && facts.family === "capi")
    for (const id of site.arguments) if (referenceOf(state, id)?.count) state.set({ surplus: true });
  const range = facts.name === "Py_TYPE" ? NOT_NULL : facts.name.endsWith("SIZE") ? NATURAL : MAYBE_NULL;
  const known = site.factsAt(position).type;
  if (known && facts.tests && !facts.name.endsWith("Exact") && isKindOf(known, facts.tests)) return context.number(1);
  const checks = isTypeTest ? { subject, type: facts.tests } : undefined;
  const reference =
    facts.name === "Py_TYPE" ? newReference("reference", "memory", site.node, { shared: true }) : undefined;
  return remembered(context, state, facts.name, [subject, other], ranged(range, { checks, reference }));
}

/** An argument that points to a reference stands for that reference, and the call replaces it. */
function steal(site: Site, position: number): void {
  const { context, state, node } = site;
  const target = site.targetType(position);
  if (!resourceOf(target)) give(context, state, site.argument(position), { how: "stolen", node });
  else {
    const place = site.target(position);
    const old = load(context, state, place, target, node);
    give(context, state, old, { how: "stolen", node });
    forget(context, state, old);
    state.put({ base: place.base, key: place.offset, value: context.number(0), holder: place.holder });
  }
}

/** What a call may do through the pointers that it is given, beyond what its entry says. */
function touchArguments(site: Site, facts: ApiFacts, hasUnreadableFormat: boolean): void {
  const { context, state, instruction } = site;
  const frees = facts.allocator !== undefined && facts.allocator.role !== "allocate";
  const { isNeutral, isOfMemory } = traitsOf(facts);
  context.changesMemory ||= frees || isOfMemory;
  for (let position = 0; position < site.arguments.length; position++) {
    const id = site.argument(position);
    const declared = instruction.type?.parameters[position]?.type;
    const type = declared ?? instruction.argumentTypes[position];
    const target = type?.kind === "pointer" && !resourceOf(type) ? type.target : undefined;
    const isVoid = target?.kind === "void" && declared && !target.isConst;
    const isOpaque = isVoid && !TRACKING.test(facts.name) && referenceOf(state, id)?.resource !== "data";
    if (hasUnreadableFormat || frees || isOpaque || !facts.listed) {
      if (facts.allocator?.role === "free") reclaim(context, state, id);
      if (frees || isOpaque) forgetContents(context, state, id);
      if (facts.family !== "libc" || frees || !/^(mem|str)/.test(facts.name)) forget(context, state, id);
    } else if (!isNeutral && !facts.retains.includes(position) && facts.expects.length === 0) inspect(state, id);
    if (target?.kind === "function" && facts.family === "libc") {
      site.mayRaise();
      context.callsUnknown = true;
    }
    if (!target || target.isConst || facts.outputs.some(({ argument }) => argument === position)) continue;
    if (/Vectorcall|HPy_Call|FromArray|^PyBuffer_/.test(facts.name)) continue;
    const place = site.target(position);
    if (place.holder) context.writes.add(place.holder);
    const isScalar = resourceOf(target) || (target.kind !== "record" && target.kind !== "void");
    const cell = isScalar && facts.family !== "libc" ? state.cell(place.base, place.offset) : undefined;
    if (cell) {
      forget(context, state, cell.value);
      state.drop(cell);
    } else if (facts.family === "libc" && isArrayOfNumbers(place.holder?.type)) {
      forgetContents(context, state, place.base, ({ holder }) => holder !== undefined && holder !== place.holder);
    } else if (!isScalar || facts.family === "libc") {
      expose(context, state, id);
      if (isOfMemory) forgetContents(context, state, place.base);
    }
  }
  if (isOfMemory && site.arguments[1] !== undefined && !isArrayOfNumbers(site.target(1).holder?.type))
    expose(context, state, site.argument(1));
  if (facts.error === "unknown" && facts.family !== "libc") site.mayRaise();
  // Python code may set a field that this function had emptied.
  if (facts.runsCode && facts.releases.length === 0) invalidateStored(context, state);
}

function isArrayOfNumbers(type: CType | undefined): boolean {
  return type?.kind === "array" && (type.element.kind === "integer" || type.element.kind === "float");
}

function referenceFor(site: Site, ownership: Ownership, type: CType, shared: boolean): Facts["reference"] {
  const resource = resourceOf(type);
  if (!resource || ownership.kind === "none") return undefined;
  if (ownership.kind === "unknown") return newReference(resource, "presumed", site.node);
  if (ownership.kind === "new") return newReference(resource, "new", site.node, { shared });
  const lender = ownership.from === undefined ? undefined : site.argument(ownership.from);
  return newReference(resource, "borrowed", site.node, { lender, key: site.arguments[(ownership.from ?? 0) + 1] });
}

/** As for the lookups that return null: an answer, unless the code itself decides what the dict holds. */
function absenceOf(site: Site, { name }: ApiFacts, subject: Facts): Facts["failure"] {
  const isChosen = [subject, site.factsAt(1)].some(
    ({ foreign, reference }) => foreign && reference?.source !== "parameter",
  );
  const isLookup = /Optional|LookupAttr|Weakref/.test(name) || (name.startsWith("PyDict_Get") && isChosen);
  return isLookup ? { node: site.node, name: site.name, kind: "absent", success: NOT_NULL } : undefined;
}

function writeOutputs(site: Site, { outputs }: ApiFacts, range: Range, failure?: Failure): void {
  for (const { argument, ownership } of outputs) {
    const target = site.targetType(argument);
    const reference = isZero(range) ? undefined : referenceFor(site, ownership, target, true);
    if (target.kind !== "unknown" && !isZero(site.factsAt(argument)))
      site.write(argument, ranged(range, { reference, failure, unseen: range === MAYBE_NULL }));
  }
}

function numberFrom(site: Site, facts: ApiFacts, { foreign }: Facts): Facts {
  const { name, error } = facts;
  const range = rangeOf(site.instruction.resultType);
  if (error === "unknown") return ranged(range, { unseen: true });
  if (facts.success !== "any" || error === "zero") return successRange(site, facts);
  const unseen = facts.family !== "libc" && (!foreign || error === "minus-one" || name.endsWith("Hash"));
  return ranged(range, { foreign, unseen });
}

/** The interpreter keeps one empty object of each of these types. */
const SHARED_WHEN_EMPTY = /^Py(Tuple_New|Unicode_New|(Bytes|Unicode)_FromStringAndSize)$/;
/** These give an item or an attribute of their argument, or the argument itself. */
const EXTRACTS = /GetAttr|GetItem|_ITEM$|Iter_Next|_Fast$|Sequence_Tuple|_Index$|GetIter|CallMethod/;

function resultOf(site: Site, facts: ApiFacts, subject: Facts): Facts {
  const { state, node } = site;
  const { name, error, pointsInto } = facts;
  const type = site.instruction.resultType;
  if (type.kind !== "pointer" && type.kind !== "record") return numberFrom(site, facts, subject);
  if (pointsInto !== undefined)
    return ranged(NOT_NULL, {
      reference: newReference("data", "borrowed", node, { lender: site.argument(pointsInto) }),
    });
  if (/^Py(Tuple|List)_GetItem$/.test(name)) return borrowedItem(state, site.argument(0), site.argument(1), node);

  const isChosen = subject.foreign === true && subject.reference?.source !== "parameter";
  const foreign = isChosen && (EXTRACTS.test(name) || /Call/.test(name));
  // What an object of the extension's own choice gives is most likely stored in it. The caller's may make it up.
  const mayCopy = isChosen || (subject.foreign === true && /_Fast$|Sequence_Tuple/.test(name));
  const isStored =
    EXTRACTS.test(name) &&
    !/Call/.test(name) &&
    (!mayCopy || (subject.type !== undefined && subject.type !== "iterator"));
  const isEmpty = SHARED_WHEN_EMPTY.test(name) && isZero(site.factsAt(name.endsWith("Size") ? 1 : 0));
  const reference = referenceFor(site, facts.result, type, facts.resultKept || isStored || isEmpty);
  const known = ({ low, high }: Range, unseen?: boolean, failure?: Failure): Facts => ({
    low,
    high,
    reference,
    failure,
    foreign,
    untyped: foreign && !facts.resultType,
    type: facts.resultType,
    unseen,
  });
  const mayBeAbsent = error === "silent-null" || error === "ambiguous-null" || (error === "never" && !reference);
  if (error === "unknown") return known(MAYBE_NULL, true);
  if (!mayBeAbsent) return known(NOT_NULL);
  // Null is an answer only where the caller, and not the code, decides what a dict holds or what is looked up.
  const key = site.factsAt(1);
  const looksUp = name.startsWith("PyDict_GetItem") && (isChosen || key.foreign);
  const allocates = facts.allocator !== undefined || (error === "silent-null" && name.includes("alloc"));
  if (name === "PyIter_Next")
    return known(MAYBE_NULL, undefined, { node, name: "exhausted", kind: "absent", success: NOT_NULL });
  const kind = allocates ? "allocation" : looksUp ? "absent" : undefined;
  return known(MAYBE_NULL, undefined, kind && { node, name: site.name, kind, success: NOT_NULL });
}
