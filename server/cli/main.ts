#!/usr/bin/env node
// The entry point is this small so that the command itself can start from compiled code.
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import { runCached } from "../workspace/code-cache";

const command = isMainThread ? (process.argv[2] ?? "") : "check";
// A parse keeps nearly all that it allocates, so a young generation that starts small is only copied again and again.
// The server holds its memory for long, and keeps the small one.
if (isMainThread && command !== "lsp") setFlagsFromString("--semi-space-growth-factor=16");
// Node 20 optimises so eagerly that in a short check the compiler does more work than it saves.
if (isMainThread && command === "check" && process.versions.v8.startsWith("11."))
  setFlagsFromString("--interrupt-budget=400000");
runCached(join(__dirname, "command.js"), /^[a-z]+$/.test(command) ? command : "help");
