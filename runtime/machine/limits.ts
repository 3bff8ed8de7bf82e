export interface Limits {
  /** A step is about one bytecode instruction; host work is charged by `STEP_COST`. */
  readonly steps: number;
  /** C frames and nested tasks on one thread. */
  readonly frames: number;
  readonly memoryBytes: number;
  readonly outputBytes: number;
  readonly threads: number;
}

export const DEFAULT_LIMITS: Limits = {
  steps: 250_000_000,
  frames: 200_000,
  memoryBytes: 256 * 2 ** 20,
  outputBytes: 16 * 2 ** 20,
  threads: 1024,
};

/** Roughly in proportion to the time that each takes, so that any endless loop ends in about the same time. */
export const STEP_COST = {
  call: 20,
  allocation: 30,
  hostCall: 40,
  scope: 100,
  request: 20,
  checkpoint: 60,
  softwareFloat: 200,
} as const;
