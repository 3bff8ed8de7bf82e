// A call of the API or of libc, by its entry in the table.
import type { ApiFacts, Ownership } from "../../../runtime/api";
import { type CType, pointee } from "../../../runtime/c";
import * as traits from "./api-traits";
import { changeAttachment } from "./attachment";
import type { Site } from "./calls";
import { remembered } from "./conditions";
import { buildUnitsOf } from "./formats";
import { borrowedItem, expose, forgetContents, invalidate, load, placeAt, store } from "./memory";
import {
  acquire,
  amend,
  dereference,
  downcast,
  forget,
  give,
  inspect,
  invalidateLoans,
  referenceOf,
  use,
} from "./references";
import { specialCall } from "./special-calls";
import type { State } from "./state";
import {
  exactly,
  type Facts,
  type Failure,
  isZero,
  MAYBE_NULL,
  NOT_NULL,
  NULL,
  newReference,
  type Range,
  rangeOf,
  resourceOf,
} from "./values";

export function callApi(site: Site, facts: ApiFacts): readonly State[] {
  const { context, state, name, node } = site;
  if (changeAttachment(site)) return [site.returns()];
  if (facts.needsThread && facts.family !== "libc") site.requireThread(name);
  for (const position of traits.crashingPositions(name)) {
    const id = site.arguments[position];
    if (id !== undefined && !dereference(context, state, id, node, name, site.written(position))) return [];
  }
  const subject = facts.family === "hpy" ? 1 : 0;
  if (traits.DOWNCASTS.test(name)) downcast(context, state, site.argument(subject), node, name, site.written(subject));
  const special = specialCall(site);
  if (special) return special;

  const before = state.of(site.argument(subject));
  const given = [...facts.releases, ...facts.steals];
  for (const [position, id] of site.arguments.entries()) {
    if (!given.includes(position)) use(context, state, id, node);
    if (!traits.NEUTRAL.test(name) && !traits.KEEPS.test(name)) inspect(state, id);
  }
  if (traits.REPEATABLE.test(name)) return [site.returns(repeatedAnswer(site, subject))];
  site.useAsData();
  for (const position of facts.acquires) acquire(state, site.argument(position), node);
  for (const position of facts.releases) give(context, state, site.argument(position), { how: "released", node });
  for (const position of [...facts.steals, ...stolenByFormat(site)]) steal(site, position);
  touchArguments(site, facts);

  const failed = failure(site, facts, before);
  if (failed === "always") return [site.returns(errorValue(site, facts, state.pending?.failure))];
  for (const position of facts.stealsOnSuccess) steal(site, position);
  const success = traits.successRange(facts, site.instruction.resultType);
  const absent = facts.outputs.length > 0 && success === MAYBE_NULL ? site.fork() : undefined;
  if (absent) writeOutputs(absent, facts, NULL);
  writeOutputs(site, facts, absent ? NOT_NULL : MAYBE_NULL);
  const succeeded = site.returns(absent ? NOT_NULL : resultOf(site, facts, success, before));
  return [succeeded, ...(absent ? [absent.returns(NULL)] : []), ...(failed ? [failed] : [])];
}

function repeatedAnswer(site: Site, subject: number): number {
  const { context, state, name, instruction } = site;
  const [first, second] = [site.argument(subject), site.arguments[subject + 1]];
  const checks = context.operands.includes(first) && /Check/.test(name) ? first : undefined;
  const range = name === "Py_TYPE" ? NOT_NULL : name.endsWith("SIZE") ? rangeOf(instruction.resultType) : MAYBE_NULL;
  if (/_Is(None)?$/.test(name))
    for (const id of site.arguments) if (referenceOf(state, id)?.count) state.set({ surplus: true });
  return remembered(context, state, name, first, second, { ...range, checks });
}

/** An argument that points to a reference stands for that reference, and the call replaces it. */
function steal(site: Site, position: number): void {
  const { context, state, node } = site;
  const id = site.argument(position);
  const type = site.instruction.argumentTypes[position];
  const target = type && pointee(type);
  if (!target || !resourceOf(target)) give(context, state, id, { how: "stolen", node });
  else forget(state, load(context, state, placeAt(context, state, id), target, node));
}

function stolenByFormat({ node }: Site): readonly number[] {
  const units = node.kind === "call" ? buildUnitsOf(node) : undefined;
  return (units ?? []).flatMap(({ unit, argument }) => (unit === "N" ? [argument] : []));
}

function touchArguments(site: Site, facts: ApiFacts): void {
  const { context, state, name, node, instruction } = site;
  const unreadableFormat =
    /BuildValue|Call(Function|Method)$/.test(name) &&
    node.kind === "call" &&
    !buildUnitsOf(node)?.every(({ unit }) => unit !== "O&");
  for (const [position, id] of site.arguments.entries()) {
    const declared = instruction.type?.parameters[position]?.type;
    const type = declared ?? instruction.argumentTypes[position];
    const target = type?.kind === "pointer" && !resourceOf(type) ? type.target : undefined;
    const isOpaque =
      target?.kind === "void" && (facts.family !== "libc" || !target.isConst) && facts.allocator?.role !== "free";
    if (
      unreadableFormat ||
      (isOpaque && state.of(id).reference?.resource !== "data" && declared) ||
      facts.allocator?.role === "free"
    ) {
      forgetContents(state, id);
      forget(state, id);
    } else if (
      traits.KEEPS.test(name) &&
      referenceOf(state, id)?.resource === "reference" &&
      position + Number(/Call|_New|Pack|Build/.test(name)) > 0
    ) {
      amend(state, id, { shared: true });
    }
    if (target?.kind === "function") state.set({ exception: state.pending ?? "unknown" });
    const lendsArray = /Vectorcall|HPy_Call|FromArray/.test(name);
    if (target && !target.isConst && !lendsArray && !facts.outputs.some(({ argument }) => argument === position)) {
      const place = placeAt(context, state, id);
      if (place.holder) context.needs.writes.add(place.holder);
      const cell =
        resourceOf(target) || (target.kind !== "record" && target.kind !== "void")
          ? state.cell(place.base, place.offset)
          : undefined;
      if (cell && facts.family !== "libc") {
        forget(state, cell.value);
        state.drop(cell);
      } else if (facts.family === "libc" || target.kind === "record" || target.kind === "void") {
        if (!/Buffer/.test(name)) expose(context, state, id);
        if (/^mem/.test(name)) forgetContents(state, place.base);
      }
    }
  }
  const changed = { how: "lender-changed", node } as const;
  if (traits.CHANGES_ITEM.test(name)) invalidateLoans(state, site.argument(0), changed, site.argument(1));
  if (traits.CHANGES_ALL.test(name)) invalidateLoans(state, site.argument(0), changed);
  if (traits.CHANGES_ITEM.test(name) || /^PyList_(?!Get|GET|Size|Check)/.test(name)) {
    for (const cell of state.cells.values())
      if (cell.base === site.argument(0) && cell.key === "item") state.drop(cell);
  }
  // Python code may set a field that this function had emptied.
  if (facts.runsCode && facts.releases.length === 0)
    invalidate(context, state, (_, { stored, value }) => stored === true && !referenceOf(state, value));
}

function errorValue(site: Site, { error }: ApiFacts, failure: Failure | undefined): Facts {
  const isPointer = rangeOf(site.instruction.resultType) === MAYBE_NULL;
  return { ...(isPointer || error === "zero" || error === "always" ? NULL : exactly(-1)), failure };
}

/** The path on which the call fails, if it can; `always` if this path is that one. */
function failure(site: Site, facts: ApiFacts, subject: Facts): State | "always" | undefined {
  const { state, node, name } = site;
  const { error } = facts;
  const success = traits.successRange(facts, site.instruction.resultType);
  if (error === "always") {
    site.raise(
      { node, name, kind: state.pending?.failure.kind ?? (/NoMemory/.test(name) ? "allocation" : "raise"), success },
      true,
    );
    return "always";
  }
  if (error === "unknown" && facts.family !== "libc") state.set({ exception: state.pending ?? "unknown" });
  if (error === "never" || error === "unknown" || error === "silent-null") return undefined;
  // Given the null of an earlier failure, a call that does not crash passes the failure on.
  const passed = site.arguments.some(
    (id) => isZero(state.of(id)) && state.pending && state.of(id).failure === state.pending.failure,
  );
  if (passed && /BuildValue|Call(Function|Method)$|Append|AddObject|_As|GetItem$|Size$|Length$|Module_Add$/.test(name))
    return "always";
  if (passed) state.set({ doubtful: true });
  if (!site.mayFail) return undefined;

  const isData = traits.returnsData(name);
  const mayBeTyped =
    isData &&
    !subject.untyped &&
    !subject.arbitrary &&
    !(/Long_As/.test(name) && subject.reference?.source === "argument");
  const failing = site.fork();
  const cause = { node, name, success, isData, kind: mayBeTyped ? "doubtful" : traits.failureKindOf(facts) } as const;
  failing.raise(cause, false);
  writeOutputs(failing, facts, NULL);
  return failing.returns(errorValue(site, facts, cause));
}

function referenceFor(site: Site, ownership: Ownership, type: CType): Facts["reference"] {
  const resource = resourceOf(type);
  if (!resource || ownership.kind === "none" || ownership.kind === "unknown") return undefined;
  if (ownership.kind === "new")
    return newReference(resource, "new", site.node, { shared: traits.RETURNS_SHARED.test(site.name) });
  const lender = ownership.from === undefined ? undefined : site.argument(ownership.from);
  return newReference(resource, "borrowed", site.node, { lender, key: site.arguments[(ownership.from ?? 0) + 1] });
}

function writeOutputs(site: Site, { outputs }: ApiFacts, range: Range): void {
  const { context, state, node } = site;
  for (const { argument, ownership } of outputs) {
    const pointer = site.argument(argument);
    const type = site.instruction.argumentTypes[argument];
    const target = type && pointee(type);
    if (!target || isZero(state.of(pointer))) continue;
    const value = context.make(state, {
      ...range,
      reference: isZero(range) ? undefined : referenceFor(site, ownership, target),
    });
    store(context, state, placeAt(context, state, pointer), value, node);
  }
}

function resultOf(site: Site, facts: ApiFacts, success: Range, before: Facts): Facts {
  const { state, name, node } = site;
  const type = site.instruction.resultType;
  const subject = site.argument(facts.family === "hpy" ? 1 : 0);
  const isPointer = rangeOf(type) === MAYBE_NULL && type.kind !== "integer";
  if (!isPointer)
    return facts.error === "never" || facts.error === "unknown"
      ? { ...rangeOf(type), vague: true }
      : { ...success, vague: !before.untyped && !before.arbitrary };
  if (traits.LENDS_DATA.test(name))
    return { ...NOT_NULL, reference: newReference("data", "borrowed", node, { lender: subject }) };
  if (/^Py(List|Dict)_Get/.test(name) && referenceOf(state, subject)?.source === "argument")
    state.update(subject, { mutable: true });
  if (/^Py(Tuple|List)_GetItem$/.test(name)) return borrowedItem(state, subject, site.argument(1), node);

  const reference = referenceFor(site, facts.result, type);
  const arbitrary = reference && /Call|GetAttr|GetItem|Iter_Next/.test(name) ? true : undefined;
  const mayBeAbsent =
    facts.error === "silent-null" ||
    facts.error === "ambiguous-null" ||
    facts.error === "unknown" ||
    (facts.error === "never" && !reference);
  if (!mayBeAbsent) return { ...NOT_NULL, reference, arbitrary };
  // Null is an answer only where the caller, and not the code, decides what a dict holds.
  const looksUp = /^PyDict_GetItem/.test(name) && state.of(subject).mutable;
  const kind = facts.allocator ? "allocation" : looksUp ? "absent" : undefined;
  return { ...MAYBE_NULL, reference, arbitrary, failure: kind && { node, name, kind, success: NOT_NULL } };
}
