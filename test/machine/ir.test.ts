import { expect, it } from "vitest";
import { textOf } from "../../runtime/c";
import { lowerFunction, successorsOf } from "../../runtime/c/ir";
import { parse } from "./harness";

function lower(source) {
  const ir = lowerFunction(parse(source).functions.at(-1));
  const instructions = ir.blocks.flatMap((block) => block.instructions).filter(({ kind }) => kind !== "statement");
  return { ...ir, instructions };
}

it("keeps locals in registers, handles included, unless their address is taken", () => {
  const { registers, slots } = lower(`typedef struct { long i; } H; void g(int *);
    void f(int a, H h) { int b = a, c, d[2]; H k = h; k.i++; g(&c); }`);
  expect(registers.flatMap(({ variable }) => variable?.name ?? [])).toEqual(["a", "h", "b", "k"]);
  expect(slots.map(({ variable }) => variable.name)).toEqual(["c", "d"]);
});

it("makes conversions explicit, and keeps each instruction's node", () => {
  const { instructions } = lower("struct S { int n; char c; }; long f(struct S *s) { return s->c + s->n; }");
  expect(instructions.map(({ kind, node }) => `${kind} ${textOf(node)}`)).toEqual([
    "load s->c",
    "load s->n",
    "convert s->c + s->n",
    "binary s->c + s->n",
    "convert return s->c + s->n;",
  ]);
});

it("turns `!`, `&&` and hints into edges, and drops what cannot be reached", () => {
  const { blocks, instructions } = lower(`void g(void);
    int f(int *p, int q) { if (__builtin_expect(!p && q, 0)) return 1; return 0; g(); }`);
  const branches = blocks.filter(({ terminator }) => terminator.kind === "branch");
  expect(branches.map(({ terminator }) => terminator.condition.variable.name)).toEqual(["p", "q"]);
  expect(successorsOf(branches[0])[1]).toBe(branches[1]);
  expect(instructions).toEqual([]);
});

it("lowers what it does not understand to opaque instructions, and goes on", () => {
  const { instructions } = lower(`void g(void);
    void f(Foreign *p) { p->x = MISSING; int y = ) 1; switch (y) { case OTHER: goto nowhere; } g(); }`);
  const reasons = instructions.flatMap(({ reason }) => reason ?? []).join("\n");
  for (const name of ["`MISSING`", "`x`", "not understood", "`OTHER`", "nowhere"]) expect(reasons).toContain(name);
  expect(instructions.at(-1).kind).toBe("call");
});

it("never throws on a function cut short anywhere", () => {
  const source = `struct S { int a[2]; Foreign f; }; int f(struct S s, int n, ...) { int v[n]; T t = { .x = 1, { 2 } };
    for (int i = 0; i < n; i++) switch (v[i]) { case 1 ... 2: continue; default: s.a[i] += (long)&t.y->z[3]; }
    return n ? ({ goto end; sizeof v; }) : f((struct S){ 0 }, *"a"); end: return offsetof(struct S, a[n]); }`;
  const functions = [...source].flatMap((_, end) => parse(source.slice(0, end)).functions);
  expect(functions.length).toBeGreaterThan(100);
  for (const definition of functions) expect(lowerFunction(definition).blocks.length).toBeGreaterThan(0);
});
