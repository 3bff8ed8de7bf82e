#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { main } from "./program";

// A parse keeps nearly all that it allocates, so a young generation that starts small is only copied again and again.
setFlagsFromString("--semi-space-growth-factor=16");

// A reader such as `head` may leave early, which is no error of ours.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit();
});

const { env, stdout, stderr } = process;
void main(process.argv.slice(2), {
  cwd: process.cwd(),
  env,
  stdin: () => process.stdin,
  stdout,
  stderr,
  dist: __dirname,
}).then((code) => {
  process.exitCode = code;
});
