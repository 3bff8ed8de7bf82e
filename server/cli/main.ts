#!/usr/bin/env node
// The entry point is this small so that the command itself can start from compiled code.
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import { runCached } from "../workspace/code-cache";

const command = isMainThread ? (process.argv[2] ?? "") : "check";
if (isMainThread) for (const flag of engineFlags()) setFlagsFromString(flag);
runCached(join(__dirname, "command.js"), /^[a-z]+$/.test(command) ? command : "help");

function engineFlags(): string[] {
  // A server holds its memory for long. Left alone, V8 lets garbage grow to four times what is alive.
  if (command === "lsp") return ["--heap-growing-percent=40"];
  // A parse keeps nearly all that it allocates, so a young generation that starts small is only copied again and again.
  const young = "--semi-space-growth-factor=16";
  // Node 20 optimises so eagerly that in a short check the compiler does more work than it saves.
  return command === "check" && process.versions.v8.startsWith("11.") ? [young, "--interrupt-budget=400000"] : [young];
}
