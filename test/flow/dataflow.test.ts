import { expect, test } from "vitest";
import { lowerFunction } from "../../runtime/c/ir";
import { type Analysis, runBlock, solve } from "../../server/flow";
import { parse } from "../rules/harness";

/** The functions that have been called on every path. */
const CALLED: Analysis<Set<string>> = {
  copy: (state) => new Set(state),
  step(state, instruction) {
    if (instruction.kind !== "call" || instruction.callee.kind !== "global") return true;
    state.add(instruction.callee.symbol.name);
    return instruction.callee.symbol.name !== "stop";
  },
  follow: () => true,
  merge: (into, other) => [...into].filter((name) => !other.has(name) && into.delete(name)).length > 0,
};

function calledAtReturn(body: string) {
  const [unit] = parse(`void a(void), b(void), c(void), stop(void);\nvoid f(int x) { ${body} }`);
  const states = solve(lowerFunction(unit.functions[0]), CALLED, new Set<string>());
  return [...states]
    .filter(([block]) => block.terminator.kind === "return")
    .map(([block, state]) => [...(runBlock(CALLED, block, state) ?? [])].sort());
}

test.each([
  ["branches join", "a(); if (x) { b(); c(); } else c();", [["a", "c"]]],
  ["a loop may not run", "while (x--) a(); do b(); while (x);", [["b"]]],
  [
    "a jump backwards is followed to a fixed point",
    "if (x) goto late; a(); top: b(); if (x) return; late: goto top;",
    [["b"]],
  ],
  ["a path that stops does not weaken the rest", "if (x) stop(); else a();", [["a"]]],
])("%s", (_, body, expected) => expect(calledAtReturn(body)).toEqual(expected));
