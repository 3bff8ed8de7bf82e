// How V8 is tuned for each kind of work. Its flags hold for the whole process.
import { setFlagsFromString } from "node:v8";

/** Node 20 has 11, and Node 24 has 13. V8 complains of a flag that it lacks, so each is set only where it was tried. */
const VERSION = Number.parseInt(process.versions.v8, 10);

/** A check spreads its time over so many functions that a thorough compiler does more work than it saves. */
const QUICK_COMPILER = [
  "--max-inlined-bytecode-size=30",
  "--no-turbo-loop-peeling",
  "--no-turbo-escape",
  "--no-turbo-load-elimination",
  "--no-regexp-tier-up",
];

/** The same compiler, called on less often. */
const LATE_COMPILER = [
  "--interrupt-budget=130000",
  "--bytecode-size-allowance-per-tick=75",
  "--no-baseline-batch-compilation",
];

function flagsFor(command: string): readonly string[] {
  if (command === "check" && VERSION === 11) return [...QUICK_COMPILER, ...LATE_COMPILER];
  if (command === "check") return VERSION <= 13 ? QUICK_COMPILER : [];
  if (command !== "lsp") return [];
  // A server holds its memory for long. Left alone, V8 lets garbage grow to four times what is alive.
  return ["--heap-growing-percent=40", ...(VERSION === 11 ? ["--interrupt-budget=400000"] : [])];
}

export function tuneEngine(command: string): void {
  // A parse keeps nearly all that it allocates, so a young generation that starts small is only copied again and again.
  for (const flag of ["--semi-space-growth-factor=16", ...flagsFor(command)]) setFlagsFromString(flag);
}
