// Whether and how a call of the API fails.
import { type ApiFacts, isKindOf, subjectOf } from "../../../../runtime/api";
import { ANY, isZero, MAYBE_NULL, mayBeZero, NATURAL, NOT_NULL, NULL, type Range } from "../ranges";
import { type Facts, type Failure, resourceOf } from "../values";
import type { Site } from "./site";

const SUCCESS_RANGES = { zero: NULL, boolean: MAYBE_NULL, natural: NATURAL, any: ANY } as const;

export function successRange(site: Site, { error, success }: ApiFacts): Range {
  if (site.givesPointer) return error === "null" ? NOT_NULL : MAYBE_NULL;
  if (error === "zero") return success === "natural" ? { low: 1, high: ANY.high } : NOT_NULL;
  return error === "nonzero" ? NULL : SUCCESS_RANGES[success];
}

export function errorValue(site: Site, { error }: ApiFacts): Facts {
  const isNull = site.givesPointer || error === "zero";
  const value = isNull ? 0 : -1;
  return { low: value, high: value, failure: site.state.pending?.failure };
}

/** Given the null of an earlier failure, a call that does not crash on it fails in turn. */
export function passesFailureOn(site: Site, facts: ApiFacts, built: readonly number[]): boolean {
  const { state } = site;
  const isFailed = (position: number): boolean =>
    isZero(site.factsAt(position)) && site.factsAt(position).failure !== undefined;
  const refusing = built.length === 0 ? facts.raisesOnNull : [...facts.raisesOnNull, ...built];
  if (state.pending && refusing.some(isFailed)) return true;
  if (facts.error === "always" || refusing.some(isFailed)) {
    const kind = facts.name.endsWith("NoMemory") ? "allocation" : "raise";
    const failure = {
      node: site.node,
      name: site.name,
      kind: state.pending?.failure.kind ?? kind,
      success: ANY,
    } as const;
    site.raise(failure, true);
    return true;
  }
  return false;
}

/** Its result is a number that means something, and not just success. */
function givesData(site: Site, { error, success }: ApiFacts): boolean {
  return !site.givesPointer && success !== "zero" && error !== "zero" && error !== "nonzero";
}

/** Conversions and tests that cannot fail for an object of this type. */
function isInfallibleFor(name: string, { type }: Facts): boolean {
  if (!type) return false;
  if (/IsTrue$|_Not$|Length$|Size$/.test(name)) return type !== "iterator";
  return /Float_AsDouble$/.test(name) ? type === "float" : type === "bool" || (type === "int" && name.endsWith("Mask"));
}

/** These only read their object, once they have tested its type. */
const ACCESSORS = /^Py((Tuple|List|Dict|Set|Bytes)_Size|Unicode_GetLength|CFunction_Get(Flags|Function))$/;

function cannotFail(site: Site, { name, failsOn, expects: [expected] }: ApiFacts): boolean {
  const known = failsOn === "type" && expected && site.factsAt(expected.argument);
  return !!known && !mayBeZero(known) && !!known.type && isKindOf(known.type, expected.type) && ACCESSORS.test(name);
}

/** If not, it fails for what is in native data, which may be anything. */
function takesObjects({ instruction }: Site): boolean {
  return instruction.argumentTypes.some((type) => resourceOf(type) !== undefined);
}

function causeOf(site: Site, facts: ApiFacts): Pick<Failure, "kind" | "dependsOn"> {
  if (!facts.listed || /^(HPy|PyObject)_Type$|^H?PyBool_From/.test(facts.name)) return { kind: "unlikely" };
  if (facts.failsOn === "memory") return { kind: "allocation" };
  const isData = givesData(site, facts);
  if (facts.failsOn === "anything" && !isData && (facts.runsCode || !takesObjects(site))) return { kind: "call" };
  const suspects = site.arguments.filter((id, position) => {
    const known = site.state.of(id);
    if (!known.foreign || isInfallibleFor(facts.name, known)) return false;
    // The class decides whether an instance test can fail.
    if (/Is(Instance|Subclass)$/.test(facts.name)) return position === 1;
    if (facts.failsOn === "anything") return true;
    const wanted = facts.expects.find(({ argument }) => argument === position)?.type;
    return known.untyped && wanted !== undefined && !(known.type && isKindOf(known.type, wanted));
  });
  const isParameter = (id: number): boolean => site.state.of(id).reference?.source === "parameter";
  if (suspects.some((id) => !isParameter(id))) return { kind: "call" };
  const dependsOn = suspects[0] === undefined ? undefined : site.context.parameters.indexOf(suspects[0]);
  return {
    kind: facts.result.kind === "new" || (facts.failsOn === "anything" && !isData) ? "allocation" : "unlikely",
    dependsOn,
  };
}

/** The path on which the call fails, with its exception set, if there is one to follow. */
export function failingPath(site: Site, facts: ApiFacts): Site | undefined {
  const { error } = facts;
  if (error === "never" || error === "unknown" || error === "silent-null" || !site.mayFail) return undefined;
  site.assumeNoException();
  if (cannotFail(site, facts)) return undefined;
  const isData = givesData(site, facts);
  // What has just given a length is taken to give one again.
  const sized =
    isData && /Size$|Length$/.test(facts.name) ? { base: site.argument(subjectOf(facts)), key: "sized" } : undefined;
  const cause =
    sized && site.state.cell(sized.base, sized.key) ? ({ kind: "unlikely" } as const) : causeOf(site, facts);
  if (sized) site.state.put({ ...sized, value: site.context.number(1) });
  // A status that nobody reads matters only if Python code can make it a failure.
  const isChosen = site.arguments.some(
    (id) => site.state.of(id).untyped && site.state.of(id).reference?.source !== "parameter",
  );
  if (!site.isResultRead && !(cause.kind === "call" && isChosen)) {
    site.mayRaise();
    return undefined;
  }
  const failing = site.fork();
  if (site.state.status.exception === "unknown") site.state.set({ isSettled: true });
  failing.raise({ node: site.node, name: site.name, success: successRange(site, facts), isData, ...cause }, false);
  return failing;
}
