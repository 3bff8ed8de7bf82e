// A module and its types, with all that the writers of steps need to know of each.
import { apiFacts, type PythonVersion } from "../../runtime/api";
import { calleeOf, type FunctionDefinition } from "../../runtime/c";
import {
  ancestorsOf,
  functionsOf,
  inheritedSlot,
  type Model,
  type ModuleDefinition,
  type TypeDefinition,
} from "../model";
import { type Arguments, type Reader, tuplesFor } from "./arguments";
import type { Scope } from "./focus";
import { type Attribute, attributesOf, constructorOf, functionsIn, methodsOf, type Signature } from "./interfaces";
import { isPlainName } from "./python-text";
import { ValueReader } from "./values";

export interface Callables {
  readonly all: readonly Signature[];
  /** Those in focus. */
  readonly chosen: readonly Signature[];
  /** Those that let other threads run while they work. */
  readonly detaching: readonly Signature[];
}

export interface TypeSubject extends Callables {
  readonly type: TypeDefinition;
  /** Ends the names of its functions in the script. */
  readonly suffix: string;
  readonly creation: Arguments;
  readonly attributes: readonly Attribute[];
  readonly chosenAttributes: readonly Attribute[];
  /** Its instances are made for their own sake, and not only as arguments. */
  readonly isChosen: boolean;
  readonly hasLifeCycle: boolean;
  /** Whether a slot is filled, by a function in focus. */
  chooses(slot: string): boolean;
  /** For a type that Python cannot call, whether an entry point handles its instances, and so may return one. */
  mayComeFrom(entry: FunctionDefinition | undefined): boolean;
}

export interface ModuleSubject extends Callables {
  readonly types: readonly TypeSubject[];
}

const STARTS_THREADS = /^(pthread_create|thrd_create|PyThread_start_new_thread)$/;

export function subjectOf(model: Model, python: PythonVersion, module: ModuleDefinition, scope: Scope): ModuleSubject {
  const types = model.types.filter((type) => (type.module ?? module) === module);
  const suffixOf = (type: TypeDefinition): string =>
    isPlainName(type.label) && types.find(({ label }) => label === type.label) === type
      ? type.label
      : `${types.indexOf(type) + 1}`;
  const readerFor = (usable: readonly TypeDefinition[]): Reader => {
    const instanceOf = (type: TypeDefinition): string | undefined =>
      usable.includes(type) ? `make_${suffixOf(type)}()` : undefined;
    const made: Reader = { model, python, values: new ValueReader(model, instanceOf, (use) => tuplesFor(made, use)) };
    return made;
  };
  const reader = readerFor(types);
  const callables = (all: readonly Signature[], isWhole: boolean): Callables => {
    const chosen = all.filter(({ definition }) => isWhole || scope.leadsThere(definition));
    return { all, chosen, detaching: chosen.filter(({ definition }) => detaches(model, definition)) };
  };
  const subjects = types.map((type): TypeSubject => {
    const hasLifeCycle = scope.hasLifeCycle(type);
    const attributes = attributesOf(reader, type);
    const chooses = (name: string): boolean => {
      const slot = inheritedSlot(type, name);
      return slot !== undefined && (hasLifeCycle || scope.leadsThere(slot.definition));
    };
    return {
      type,
      suffix: suffixOf(type),
      // An instance that takes one of its own type could never be the first.
      creation: constructorOf(readerFor(types.filter((other) => other !== type)), type),
      ...callables(methodsOf(reader, type), hasLifeCycle),
      attributes,
      chosenAttributes: attributes.filter(({ definitions }) => hasLifeCycle || definitions.some(scope.leadsThere)),
      isChosen: hasLifeCycle || [type, ...ancestorsOf(type)].flatMap(functionsOf).some(scope.leadsThere),
      hasLifeCycle,
      chooses,
      mayComeFrom: (entry) => !inheritedSlot(type, "tp_new") && handles(model, entry, type),
    };
  });
  return { types: subjects, ...callables(functionsIn(reader, [module]), false) };
}

function reached(model: Model, entry: FunctionDefinition | undefined): FunctionDefinition[] {
  return entry ? [...model.calls.reachableFrom(entry)] : [];
}

/** One that starts threads of its own is left out: it is rarely meant for two callers at once. */
function detaches(model: Model, entry: FunctionDefinition | undefined): boolean {
  const names = reached(model, entry).flatMap((fn) =>
    model.calls.callsIn(fn).flatMap(({ call }) => calleeOf(call)?.name ?? []),
  );
  return (
    names.some((name) => apiFacts(name)?.attachment === "detach") && !names.some((name) => STARTS_THREADS.test(name))
  );
}

function handles(model: Model, entry: FunctionDefinition | undefined, { struct }: TypeDefinition): boolean {
  return reached(model, entry).some((fn) =>
    model.program.nodesOf(fn).some((node) => node.kind === "member" && node.path[0]?.owner === struct?.record),
  );
}
