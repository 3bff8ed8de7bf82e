// Questions about one point of a function, answered by analysing it again with a probe there.
import type { FunctionDefinition, Variable } from "../../../runtime/c";
import type { OwnershipAnalysis } from "./analysis";
import type { Context, Point } from "./context";
import type { Defect } from "./defects";
import { isZero, mayBeZero } from "./ranges";
import { acquire, give } from "./references";
import type { State } from "./state";
import type { Id, Reference } from "./values";

/** What a variable holds on one group of paths. */
export interface Holding {
  /** `given`: something else has taken it over. `invalid`: it was borrowed, and the loan has ended. */
  readonly status: "null" | "owned" | "borrowed" | "given" | "released" | "invalid" | "unknown";
  readonly mayBeNull: boolean;
  readonly reference: Reference | undefined;
  /** The variable that holds its lender. */
  readonly lender: Variable | undefined;
}

/** A `Py_buffer` is followed through its `obj`. */
function valuesIn({ ir, slots }: Context, state: State): ReadonlyMap<Variable, Id> {
  const values = new Map<Variable, Id>();
  for (const [register, id] of state.registers) {
    const variable = ir.registers[register]?.variable;
    if (variable) values.set(variable, id);
  }
  for (const { base, key, value, holder } of state.cells) {
    const variable = slots.get(base)?.variable;
    const isWhole = key === 0 && !holder && variable?.type.kind !== "array" && !values.has(variable as Variable);
    if (variable && (isWhole || state.of(value).reference?.resource === "buffer")) values.set(variable, value);
  }
  return values;
}

function statusOf({ source, count, slack, dead, given, doubts }: Reference): Holding["status"] {
  if (doubts) return "unknown";
  if (dead) return dead.how === "released" ? "released" : "invalid";
  if (source === "presumed" || source === "unknown") return count > slack && source === "unknown" ? "owned" : "unknown";
  if (count > slack) return "owned";
  if (source !== "new" && count >= 0) return "borrowed";
  return given?.how === "released" ? "released" : "given";
}

function holdingOf(state: State, values: ReadonlyMap<Variable, Id>, variable: Variable): Holding {
  const id = values.get(variable);
  const facts = state.of(id ?? 0);
  const { reference } = facts;
  const status = isZero(facts) ? "null" : reference ? statusOf(reference) : "unknown";
  const lender = [...values].find(([, value]) => value === reference?.lender)?.[0];
  return { status, mayBeNull: mayBeZero(facts), reference, lender };
}

/** The paths that are only there because a failure went untested would mislead. */
function isOrdinary({ pending, status }: State): boolean {
  return !status.doubtful && (!pending || pending.observed);
}

export function holdingsAt(
  analysis: OwnershipAnalysis,
  fn: FunctionDefinition,
  variable: Variable,
  point: Point,
): readonly Holding[] {
  return holdingsAtEach(analysis, fn, variable, [point]).flat();
}

/** The same for several points, at the cost of one. */
export function holdingsAtEach(
  analysis: OwnershipAnalysis,
  fn: FunctionDefinition,
  variable: Variable,
  points: readonly Point[],
): readonly (readonly Holding[])[] {
  const holdings = points.map((): Holding[] => []);
  const visit = (context: Context, state: State, point: Point): void => {
    const holding = holdingOf(state, valuesIn(context, state), variable);
    if (isOrdinary(state) || holding.status === "null") holdings[points.indexOf(point)]?.push(holding);
  };
  analysis.probe(fn, { variable, points, visit });
  return holdings;
}

/** The variables that own something at the point on some path, and whether the thread is as it was on entry. */
export function ownersAt(
  analysis: OwnershipAnalysis,
  fn: FunctionDefinition,
  point: Point,
): { readonly owners: readonly Variable[]; readonly isPlain: boolean } {
  const owners = new Set<Variable>();
  let isPlain = true;
  const visit = (context: Context, state: State): void => {
    if (!isOrdinary(state)) return;
    const values = [...valuesIn(context, state)];
    isPlain &&= state.status.attachment === "" && state.status.sections === 0;
    for (const [id, facts] of state.facts) {
      if (isZero(facts) || !facts.reference || facts.reference.count <= facts.reference.slack) continue;
      if (facts.reference.doubts) continue;
      const holders = values.filter(([, value]) => value === id).map(([variable]) => variable);
      const holder = holders.find((variable) => variable === facts.reference?.variable) ?? holders[0];
      if (holder) owners.add(holder);
      else isPlain &&= facts.reference.variable !== undefined;
    }
  };
  analysis.probe(fn, { points: [point], visit });
  return { owners: [...owners], isPlain };
}

export interface Change extends Point {
  readonly action: "acquire" | "release";
}

/** What the function's defects would be if the variable's count were changed at these points. */
export function defectsAfter(
  analysis: OwnershipAnalysis,
  fn: FunctionDefinition,
  variable: Variable,
  changes: readonly Change[],
): readonly Defect[] {
  const visit = (context: Context, state: State, point: Point): void => {
    const id = valuesIn(context, state).get(variable);
    if (id === undefined) return;
    if ((point as Change).action === "acquire") acquire(context, state, id, point.node);
    else give(context, state, id, { how: "released", node: point.node });
  };
  return analysis.probe(fn, { variable, points: changes, visit }).defects;
}
