// What a helper does to each of its parameters over all its outcomes, worked out once for all its calls.
import { isMember } from "../../bindings";
import { ANY, isZero } from "../ranges";
import { constantOf, hasFailed, type Outcome, type Output, type Summary } from "../summary";

export interface Habits {
  /** These three are by position. */
  readonly mayAcquire: readonly boolean[];
  readonly mayTake: readonly boolean[];
  readonly takesOnSuccess: readonly boolean[];
  /** The members of its arguments that it fills on only some of the paths that succeed, as a buffer that grows is. */
  readonly fillsAtTimes: ReadonlySet<Output>;
}

const HABITS = new WeakMap<Summary, Habits>();

export function habitsOf(summary: Summary): Habits {
  let habits = HABITS.get(summary);
  if (!habits) {
    const { outcomes } = summary;
    const changes = (outcomes[0]?.parameters ?? []).map((_, position) =>
      outcomes.map(({ parameters }) => parameters[position]?.change ?? 0),
    );
    habits = {
      mayAcquire: changes.map((each) => each.includes(1)),
      mayTake: changes.map((each) => each.some((change) => change < 0)),
      takesOnSuccess: changes.map((_, position) => takesOnSuccess(outcomes, position)),
      fillsAtTimes: new Set(
        outcomes.flatMap(({ outputs }) => outputs.filter((output) => isOccasional(outcomes, output))),
      ),
    };
    HABITS.set(summary, habits);
  }
  return habits;
}

function isOccasional(outcomes: readonly Outcome[], { parameter, offset, holder }: Output): boolean {
  const fills = ({ outputs }: Outcome): boolean =>
    outputs.some((other) => other.parameter === parameter && other.offset === offset);
  const isAlike = (one: Outcome, other: Outcome): boolean =>
    !hasFailed(one) && !hasFailed(other) && constantOf(one) === constantOf(other);
  return (
    isMember(holder) &&
    outcomes.some((one) => fills(one) && outcomes.some((other) => !fills(other) && isAlike(one, other)))
  );
}

/** Giving the argument back as its result is a way to take it over. */
function takesOnSuccess(outcomes: readonly Outcome[], position: number): boolean {
  const takes = ({ parameters, result }: Outcome): boolean =>
    parameters[position]?.change === (result && "parameter" in result && result.parameter === position ? 0 : -1);
  const succeeding = outcomes.filter(
    (outcome) => !hasFailed(outcome) && !isZero(outcome.parameters[position]?.range ?? ANY),
  );
  return succeeding.length > 0 && succeeding.every(takes);
}
