import { expect, test } from "vitest";
import { hpy, run } from "./modules";

const moving = (parts, script) => run(hpy(parts), script, "moving-gc");
const LOCK = "static long live; static pthread_mutex_t mu = PTHREAD_MUTEX_INITIALIZER;";
const locked = (code) => `pthread_mutex_lock(&mu); ${code} pthread_mutex_unlock(&mu);`;

test("an object dies at a collection, and is destroyed on another thread", () => {
  const { stdout, events, rules } = moving({ destroy: 'puts("destroy");' }, "m.T()\nprint(1)\ngc.collect()\nprint(2)");
  expect({ stdout, rules }).toEqual({ stdout: "1\ndestroy\n2\n", rules: [] });
  expect(events.find(({ kind }) => kind === "destroyed")?.thread).toBeGreaterThan(0);
});

test("garbage is collected unasked", () => {
  expect(moving({ destroy: 'puts("d");' }, "for i in range(40): m.T()\nprint('end')").stdout).toMatch(/^d\n.*end/s);
  expect(moving({ destroy: 'puts("d");' }, "m.T()\nfor i in range(999): [i]\nprint('end')").stdout).toBe("d\nend\n");
});

test("a pointer from a struct into itself goes stale", () => {
  const parts = { members: "char *at; char text[8];", create: "s->at = s->text;", method: "*s->at = 1;" };
  const { stdout, diagnostics } = moving(parts, "t = m.T()\nt.f(0)\nprint(1)\ngc.collect()\nt.f(0)");
  expect(stdout).toBe("1\n");
  expect(diagnostics).toMatchObject([{ rule: "invalid-memory-access", message: expect.stringContaining("has moved") }]);
});

test("a struct stays put while a handle is open", () => {
  const method = "HPy_Close(ctx, HPy_CallTupleDict(ctx, arg, HPy_NULL, HPy_NULL)); s->n++;";
  expect(moving({ method }, "m.T().f(gc.collect)").rules).toEqual([]);
});

test("a mutex in a struct is the same one after a move", () => {
  const method = "if (s->n++) pthread_mutex_unlock(&s->mu); else pthread_mutex_lock(&s->mu);";
  const parts = { members: "long n; pthread_mutex_t mu;", method };
  expect(moving(parts, "t = m.T()\nt.f(0)\ngc.collect()\nt.f(0)").rules).toEqual([]);
});

test.for([
  ["no lock", "live++;", "live--;", ["destroy-not-thread-safe"]],
  ["a lock that the constructor skips", "live++;", locked("live--;"), ["destroy-not-thread-safe"]],
  ["a lock round every use", locked("live++;"), locked("live--;"), []],
])("a count of instances with %s", ([, create, destroy, rules]) => {
  expect(moving({ definitions: LOCK, create, destroy }, "m.T()\nm.T()").rules).toEqual(rules);
});

test("a collection under a lock that destroy needs is no deadlock", () => {
  const method = locked("HPy_Close(ctx, HPy_CallTupleDict(ctx, arg, HPy_NULL, HPy_NULL));");
  const parts = { definitions: LOCK, method, destroy: locked('puts("d");') };
  expect(moving(parts, "m.T()\nm.T().f(gc.collect)")).toMatchObject({ rules: [], stdout: "d\nd\n" });
});

test("long destroy functions overlap, as the seed dictates", () => {
  const parts = {
    definitions: LOCK,
    create: "s->n = live++;",
    destroy: 'for (int i = 0; i < 300; i++) printf("%ld", s->n);',
  };
  const output = (seed) => run(hpy(parts), "m.T()\nm.T()", "moving-gc", "3.11", seed).stdout;
  const first = output(1);
  expect(first).toContain("10");
  expect(output(1)).toBe(first);
  expect(output(2)).not.toBe(first);
});
