/** Far above what any one step takes on a busy machine. */
export const STEP_MS = 60_000;
/** For packaging, installing or starting an editor. */
export const START_MS = 180_000;

/** For a wait that has no timeout of its own. */
export function within<T>(milliseconds: number, step: string, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`${step} took over ${milliseconds / 1000} s`)), milliseconds);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
