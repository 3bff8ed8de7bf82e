import { expect, test } from "vitest";
import { HEADER_MODULE, HEADER_OUTPUT, HEADER_SCRIPT } from "./biased-counts";
import { capi, run, together } from "./modules";

const STATE = "static long n; static PyMutex mu;";
const BOTH = together("m.f(m)", "m.f(m)");

test.for([
  ["nothing", "n++;", ["data-race"]],
  ["a PyMutex", "PyMutex_Lock(&mu); n++; PyMutex_Unlock(&mu);", []],
  ["a critical section", "Py_BEGIN_CRITICAL_SECTION(arg); n++; Py_END_CRITICAL_SECTION();", []],
])("a counter guarded by %s", ([, body, rules]) => {
  expect(run(capi(STATE, body), BOTH, "free-threaded").rules).toEqual(rules);
});

test("a lock or a flag of the script's orders its calls", () => {
  const state = "import threading\nlock = threading.Lock()\ndone = []\n";
  const source = capi(STATE, "n++;");
  const locking = together("with lock: m.f(0)", "with lock: m.f(0)");
  expect(run(source, state + locking, "free-threaded").rules).toEqual([]);
  const polling = together("m.f(0); done.append(1)", "while not done: pass\n    m.f(0)");
  expect(run(source, state + polling, "free-threaded").rules).toEqual([]);
});

test.for([
  ["PyObject *item = Py_NewRef(PyList_GetItem(arg, 0));", ["use-after-release"]],
  ["PyObject *item = PyList_GetItemRef(arg, 0);", []],
])("an item of a list that another thread changes: %s", ([get, rules]) => {
  const script = together("for i in range(100): m.f(items)", "for i in range(2000): items[0] = [i]");
  expect(run(capi("", `${get} Py_DECREF(item);`), `items = [[]]\n${script}`, "free-threaded").rules).toEqual(rules);
});

test("a module that needs the GIL gets it from a `t` build, but not from the free-threaded runtime", () => {
  const source = capi(STATE, "n++;", "Py_MOD_GIL_USED");
  expect(run(source, BOTH, "cpython", "3.14t").rules).toEqual(["gil-not-declared"]);
  expect(run(source, BOTH, "free-threaded").rules).toEqual(["gil-not-declared", "data-race"]);
});

test("counts are biased, as the oracle suite records them on 3.14t", () => {
  expect(run(HEADER_MODULE, HEADER_SCRIPT, "free-threaded").stdout).toBe(HEADER_OUTPUT);
});

test.for([
  ["a collection on another thread", "gc.collect()", ["detached-call", "data-race"]],
  ["no collection", "pass", ["detached-call"]],
])("a count that is changed while detached, with %s", ([, other, rules]) => {
  const source = capi("", "Py_BEGIN_ALLOW_THREADS Py_INCREF(arg); Py_DECREF(arg); Py_END_ALLOW_THREADS");
  expect(run(source, together("m.f([])", other), "free-threaded").rules).toEqual(rules);
});

test("the collector stops a thread that changes a count while attached", () => {
  const source = capi("", "Py_INCREF(arg); Py_BEGIN_ALLOW_THREADS Py_END_ALLOW_THREADS Py_DECREF(arg);");
  expect(run(source, together("m.f([])", "gc.collect()"), "free-threaded").rules).toEqual([]);
});
