/** Long work that pauses often, so that a server can answer meanwhile. It may be dropped at any pause. */
export type Steps<Result> = Generator<undefined, Result, void>;

/** Runs it with no pause. */
export function finish<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
