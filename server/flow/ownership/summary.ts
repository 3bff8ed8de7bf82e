// What a function does, as its callers see it: one outcome for each way in which it can end.
import type { FunctionDefinition, Node } from "../../../runtime/c";
import type { Use } from "./defects";
import type { Getter } from "./getters";
import { isExact, isZero, type Range } from "./ranges";
import { restated, type Status } from "./state";
import type { TypeTest } from "./type-tests";
import type { Event, Facts, Handover, Holder, Whole } from "./values";

/** What a helper asks of its caller, whichever way it ends. */
export interface Need {
  /** `unlent`: it changes this container. `unshared`: it lets other threads run. Either ends some loans. */
  readonly kind: "non-null" | "typed" | "thread" | "unlent" | "unshared";
  readonly position: number;
  readonly use: Use;
  /** What the arguments are on the paths that need it. */
  readonly when: readonly Range[];
}

export interface ParameterEffect {
  /** What the argument must be for this outcome. */
  readonly range: Range;
  /** The change in the caller's count; undefined if the argument can no longer be judged. */
  readonly change: number | undefined;
  readonly slack: number;
  readonly backed: boolean;
  /** What takes the argument over, if something does. */
  readonly given?: Event;
  readonly shared: boolean;
  readonly inspected: boolean;
  readonly type: Facts["type"];
  readonly tests: readonly TypeTest[];
}

/** A value that the caller receives: one of its own arguments, or a new value. */
export type Exported =
  | { readonly parameter: number; readonly handover?: Handover }
  | { readonly facts: Facts; readonly lender?: number | { readonly output: number } };

export interface Output {
  readonly parameter: number;
  readonly offset: number;
  readonly holder: Holder | undefined;
  readonly value: Exported;
}

export interface Outcome {
  readonly parameters: readonly ParameterEffect[];
  readonly result: Exported | undefined;
  readonly outputs: readonly Output[];
  readonly status: Status;
  readonly exit: Node;
  /** It gives, with no exception, the result that its other outcomes give with one. */
  readonly isSilent?: boolean;
}

/** Parameters are given by position. After the real ones come the references that the `pointees` point to. */
export interface Summary {
  readonly definition: FunctionDefinition;
  readonly outcomes: readonly Outcome[];
  readonly needs: readonly Need[];
  readonly pointees: readonly number[];
  /** The parameters that it reads pointers through, or hands on. */
  readonly opens: ReadonlySet<number>;
  readonly writes: ReadonlySet<Holder>;
  readonly callsUnknown: boolean;
  readonly getter?: Getter;
}

/** With every field present, for the reason that `completed` gives. */
export function altered(outcome: Outcome, changes: Partial<Outcome>): Outcome {
  const { parameters, result, outputs, status, exit, isSilent } = outcome;
  const copy: Whole<Outcome> = { parameters, result, outputs, status, exit, isSilent };
  return Object.assign(copy, changes);
}

export function withException(outcome: Outcome, exception: Status["exception"]): Outcome {
  return altered(outcome, { status: restated(outcome.status, { exception }) });
}

export function hasFailed({ status }: Outcome): boolean {
  return typeof status.exception === "object";
}

/** Zero stands for success only beside an outcome that is negative. */
export function isSuccess({ outcomes, definition }: Summary, outcome: Outcome): boolean {
  const { result } = outcome;
  if (hasFailed(outcome) || !result || !("facts" in result)) return false;
  if (definition.type.result.kind === "pointer") return result.facts.low > 0;
  return result.facts.low >= 0 && outcomes.some((other) => signOf(other) === "negative");
}

export function returnsNew({ result }: Outcome): boolean {
  return result !== undefined && "facts" in result && !isZero(result.facts) && result.facts.reference?.source === "new";
}

/** The constant that an outcome returns. */
export function constantOf({ result }: Outcome): number | undefined {
  return result && "facts" in result && isExact(result.facts) ? result.facts.low : undefined;
}

export function signOf({ result }: Outcome): string {
  if (!result || "parameter" in result) return "";
  return result.facts.high < 0 ? "negative" : isZero(result.facts) ? "zero" : "";
}
