import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseExtension } from "../../runtime/api";
import { createLibc, runConstructors, runExitFunctions } from "../../runtime/libc";
import { callPointer, Machine } from "../../runtime/machine";

const HEADERS = [
  "stdio.h",
  "stdlib.h",
  "string.h",
  "stdint.h",
  "stdarg.h",
  "assert.h",
  "pthread.h",
  "ctype.h",
  "setjmp.h",
  "signal.h",
];

export function parse(text, path = "test.c") {
  return parseExtension({ source: { path, text }, configuration: { python: "3.11" }, implied: HEADERS });
}

const unitsOf = new WeakMap();

export function load(sources, options = {}) {
  const machine = new Machine(options);
  machine.setHost(createLibc(machine));
  const units = [sources].flat().map((text, index) => parse(text, `unit${index}.c`));
  machine.link(units);
  unitsOf.set(machine, units);
  return machine;
}

function* program(machine) {
  yield* runConstructors(machine, unitsOf.get(machine));
  const status = yield* callPointer(machine.addressOf("main"));
  yield* runExitFunctions(machine);
  return status;
}

/** Runs `main`, and then looks for leaks. */
export function run(sources, options = {}) {
  const machine = load(sources, options);
  const completion = machine.run(program(machine));
  if (completion.outcome === "ok") machine.reportNativeLeaks();
  return { ...completion, stdout: machine.stdout, stderr: machine.stderr };
}

/** The C programs in a room's `programs` folder. Each has beside it what it printed when built with gcc. */
export function programsOf(room) {
  const folder = join(import.meta.dirname, "..", room, "programs");
  return readdirSync(folder)
    .filter((name) => name.endsWith(".c"))
    .map((name) => ({
      name,
      source: readFileSync(join(folder, name), "utf8"),
      recording: join(folder, name.replace(/\.c$/, ".out")),
    }));
}
