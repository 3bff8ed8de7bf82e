// The entry point of dist/simulator.js. It is this small so that the simulator itself can start from compiled code.
import { join } from "node:path";
import { cachedDataVersionTag } from "node:v8";
import { runCached } from "./code-cache";

// Each command sets other V8 flags, and code that was saved under one set is refused under another.
runCached(join(__dirname, "simulation.js"), `simulator-${cachedDataVersionTag()}`, true);
