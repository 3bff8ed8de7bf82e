// How V8 is tuned for each kind of work. Its flags hold for the whole process.
import { setFlagsFromString } from "node:v8";

/** Node 20 has no compiler between the baseline one and the slow optimising one. */
const LACKS_MIDDLE_TIER = process.versions.v8.startsWith("11.");
/** A check spreads its time over so many functions that a thorough compiler does more work than it saves. */
const QUICK_COMPILER = [
  "--max-inlined-bytecode-size=30",
  "--no-turbo-loop-peeling",
  "--no-turbo-escape",
  "--no-turbo-load-elimination",
  "--no-baseline-batch-compilation",
  "--bytecode-size-allowance-per-tick=75",
];

export function tuneEngine(command: string): void {
  // A server holds its memory for long. Left alone, V8 lets garbage grow to four times what is alive.
  if (command === "lsp") setFlagsFromString("--heap-growing-percent=40");
  // A parse keeps nearly all that it allocates, so a young generation that starts small is only copied again and again.
  setFlagsFromString("--semi-space-growth-factor=16");
  if (LACKS_MIDDLE_TIER && command === "check") for (const flag of QUICK_COMPILER) setFlagsFromString(flag);
  if (LACKS_MIDDLE_TIER && command === "lsp") setFlagsFromString("--interrupt-budget=400000");
}
