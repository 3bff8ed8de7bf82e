// How a worksheet's variables stand at one moment, and what differs between two.
import type { Variable } from "../../runtime/c";
import { countOf, type Inspector, variableIn } from "../../runtime/inspect";
import type { CFrame } from "../../runtime/machine";
import type { PyAny } from "../../runtime/objects";
import type { WorksheetValue } from "../../runtime/report";

export interface Reading {
  readonly value: WorksheetValue;
  readonly object: PyAny | undefined;
  readonly isStale: boolean;
}

export interface State {
  readonly readings: ReadonlyMap<Variable, Reading>;
  /** How much has been printed. */
  readonly printed: number;
  readonly exception: PyAny | undefined;
}

export interface Change extends Reading {
  readonly hasNewText: boolean;
  readonly hasNewCount: boolean;
}

export function stateOf(inspector: Inspector, frame: CFrame, variables: Iterable<Variable>): State {
  const readings = new Map<Variable, Reading>();
  for (const variable of new Set(variables)) {
    const datum = variableIn(frame, variable);
    if (!datum) continue;
    const { text, type, object, isStale = false } = inspector.show(datum);
    const named = object && { objectType: object.typeName, count: countOf(object) };
    readings.set(variable, { value: { name: variable.name, value: text, type, ...named }, object, isStale });
  }
  return { readings, printed: inspector.machine.stdout.length, exception: inspector.py.thread.pending };
}

/** Leaves out the variables in `shown`. Several variables may name one object, whose change is told once. */
export function changesBetween(before: State, after: State, shown: ReadonlySet<Variable>): Change[] {
  const told = new Set([...shown].map((variable) => after.readings.get(variable)?.object));
  return [...after.readings].flatMap(([variable, now]) => {
    const old = before.readings.get(variable);
    if (!old || shown.has(variable)) return [];
    const isSameObject = now.object === old.object;
    const hasNewText = !isSameObject || now.value.value !== old.value.value;
    const hasNewCount = !isSameObject || now.value.count !== old.value.count;
    if (!(hasNewText || hasNewCount) || (now.object && isSameObject && told.has(now.object))) return [];
    told.add(now.object);
    return [{ ...now, hasNewText, hasNewCount }];
  });
}

/** The types of the objects that a variable named then, and that are gone now. */
export function freedSince({ readings }: State): string[] {
  const dead = [...readings.values()].filter(({ object }) => object?.alive === false);
  return [...new Map(dead.map(({ object, value }) => [object, value.objectType ?? ""])).values()];
}
