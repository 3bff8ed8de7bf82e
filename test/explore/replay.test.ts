import { expect, test } from "vitest";
import { explore } from "../../server/explore";
import { capi, hpy, together } from "../faults/modules";
import { requestFor } from "./generated";

const WORK = "char *p = malloc(1); for (int i = 0; i < 40; i++) n++; free(p);";
const THREADS = `import m\n${together("m.f(0)", "m.f(0)")}`;

test.for([
  ["cpython", capi("static long n;", `Py_BEGIN_ALLOW_THREADS ${WORK} Py_END_ALLOW_THREADS`), THREADS],
  ["free-threaded", capi("static long n;", WORK), THREADS],
  ["moving-gc", hpy({ definitions: "static long n;", destroy: WORK }), "import m\n[m.T() for _ in range(9)]"],
])("on %s, a sweep with threads is the same for one seed, and not for all", ([runtime, source, text]) => {
  const json = (seed) =>
    JSON.stringify(
      explore({ ...requestFor(source, { runtime, seed }), scenario: { path: "s.py", text } }, { failEach: true }),
    );
  const first = json(1);
  expect(first).toContain("nothing orders the two");
  expect(json(1)).toBe(first);
  expect([2, 3, 4].some((seed) => json(seed) !== first)).toBe(true);
});
