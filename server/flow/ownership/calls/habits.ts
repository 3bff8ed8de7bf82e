// What a helper does to each of its parameters over all its outcomes, worked out once for all its calls.
import { ANY, isZero } from "../ranges";
import { hasFailed, type Outcome, type Summary } from "../summary";

/** Each list is by position. */
export interface Habits {
  readonly mayAcquire: readonly boolean[];
  readonly mayTake: readonly boolean[];
  readonly takesOnSuccess: readonly boolean[];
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
    };
    HABITS.set(summary, habits);
  }
  return habits;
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
