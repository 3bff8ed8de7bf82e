import { setImmediate } from "node:timers/promises";

const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Puts off Ctrl+C and its like until `work` is done, so that a change which spans files is made whole. */
export async function uninterrupted(work: () => void): Promise<void> {
  let received: NodeJS.Signals | undefined;
  const note = (signal: NodeJS.Signals): void => {
    received = signal;
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, note);
  try {
    work();
  } finally {
    // Signals are read in the event loop's poll phase, and only the second turn is sure to come after one.
    await setImmediate();
    await setImmediate();
    for (const signal of ENDING_SIGNALS) process.off(signal, note);
    if (received) process.kill(process.pid, received);
  }
}
