#!/usr/bin/env node
// The entry point is this small so that the command itself can start from compiled code.
// Node's own compiled code is refused once a V8 flag has changed, so its modules that the command needs come first.
import "node:child_process";
import "node:timers/promises";
import { join } from "node:path";
import { isMainThread } from "node:worker_threads";
import { runCached } from "../workspace/code-cache";
import { tuneEngine } from "../workspace/engine";

const command = isMainThread ? (process.argv[2] ?? "") : "check";
if (isMainThread) tuneEngine(command);
runCached(join(__dirname, "command.js"), /^[a-z]+$/.test(command) ? command : "help");
