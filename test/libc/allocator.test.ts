import { expect, it } from "vitest";
import { allocator, createLibc } from "../../runtime/libc";
import { callPointer } from "../../runtime/machine";
import { load } from "../machine/harness";

function runWithPyMem(body) {
  const machine = load(`void *PyMem_Malloc(size_t); void PyMem_Free(void *); void main(void) { ${body} }`);
  const { malloc, free } = allocator(machine, "pymem");
  const functions = { PyMem_Malloc: malloc, PyMem_Free: free };
  machine.setHost({ function: (name) => functions[name], variable: () => undefined }, createLibc(machine));
  const { outcome, findings } = machine.run(callPointer(machine.addressOf("main")));
  return [outcome, ...findings.map(({ rule }) => rule)];
}

it("accepts a block of its own family", () => {
  expect(runWithPyMem("PyMem_Free(PyMem_Malloc(0)); PyMem_Free(0);")).toEqual(["ok"]);
});

it("stops at a mismatch that corrupts the real heap", () => {
  expect(runWithPyMem("free(PyMem_Malloc(8));")).toEqual(["fault", "allocator-mismatch"]);
});

it("goes on after a mismatch that happens to work", () => {
  expect(runWithPyMem("PyMem_Free(malloc(8));")).toEqual(["ok", "allocator-mismatch"]);
});
