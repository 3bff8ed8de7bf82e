import { expect, test } from "vitest";
import { objectsAt } from "../../runtime/report";
import { simulate } from "../../runtime/simulation";
import { exploreModule } from "../explore/generated";
import { capiModule } from "../explore/modules";
import { capi, hpy, run, together } from "../faults/modules";

function withHolders(text, script) {
  const scenario = { path: "s.py", text: `import m\n${script}\n` };
  return simulate({ sources: [{ path: "m.c", text }], scenario, configuration: { python: "3.11" } }, { holders: true });
}

const told = ({ related }) => related.map(({ message }) => message);

const KEEPER = capiModule(
  `static PyObject *last;
static PyObject *m_put(T *self, PyObject *arg) {
    Py_XSETREF(self->item, Py_NewRef(arg));
    Py_XSETREF(last, Py_NewRef(arg));
    Py_RETURN_NONE;
}
static PyObject *m_get(T *self, PyObject *unused) { return self->item; }
static PyObject *m_forget(T *self, PyObject *unused) { Py_CLEAR(last); Py_RETURN_NONE; }`,
  "PyObject *item;",
);

test("the holders of an object add up to its count, in the user's names", () => {
  const script = "def main():\n    one, two = m.T(), m.T()\n    items = [two]\n    one.put(two)\n    m.T()\nmain()";
  const { events } = withHolders(KEEPER, script);
  const [, second, third] = events.filter(({ kind }) => kind === "created");
  const { count, holders } = objectsAt(events, third.step).find(({ object }) => object === second.object);
  expect(holders.map(({ label }) => label).sort()).toEqual([
    "an item of a `list`",
    "the field `item` of a `m.T`",
    "the global `last`",
    "the variable `two` of `main`",
  ]);
  expect(count).toBe(4);
  expect(objectsAt(events, events.length).map(({ object }) => object)).not.toContain(third.object);
});

test("a handle is a holder while it is open", () => {
  const source = hpy({ method: "HPy copy = HPy_Dup(ctx, self);\nHPy_Close(ctx, copy);" });
  const { events } = withHolders(source, "t = m.T()\nt.f(0)");
  const labels = (part) =>
    objectsAt(events, events.find(({ message }) => message.includes(part)).step)[0].holders.map(({ label }) => label);
  expect(labels("`HPy_Dup` opens")).toContain("the handle `copy` in `T_f_impl`");
  expect(labels("`HPy_Close` closes")).not.toContain("the handle `copy` in `T_f_impl`");
});

test("a finding says where its object was made, who owned it and where it died, however late it comes", () => {
  const script = "for _ in range(2000): m.T()\nt = m.T()\nt.put([1])\nt.forget()\nt.get()\nt.get()";
  const { diagnostics, events, omittedEvents } = run(KEEPER, script);
  const [finding] = diagnostics;
  expect(told(finding)).toEqual([
    "it was made here",
    "the field `item` of a `m.T` held it",
    "`m_get` returned the reference that `m_put` took",
    "it died here",
    ...told(finding).slice(4),
  ]);
  expect(omittedEvents).toBeGreaterThan(0);
  expect(events[finding.step - 1]).toMatchObject({ kind: "finding", object: finding.object });
  expect(events.filter(({ object }) => object === finding.object).map(({ kind }) => kind)).toContain("freed");
});

test("a lost block names the field that pointed to it", () => {
  const source = hpy({ members: "long n; char *text;", method: "s->text = malloc(4);" });
  expect(told(run(source, "m.T().f(0)").diagnostics[0])).toEqual(["the field `text` of a `m.T` pointed to it"]);
});

test("a finding of a sweep has its story, and the run that shows it", () => {
  const source = capiModule(`static PyObject *f_run(PyObject *module, PyObject *unused) {
    PyObject *list = PyList_New(0);
    if (!list) return NULL;
    PyObject *pair = PyTuple_Pack(1, list);
    if (!pair) Py_DECREF(list);
    Py_DECREF(list);
    return pair;
}`);
  const { diagnostics, otherRuns } = exploreModule(source, { failEach: true, holders: true });
  const [finding] = diagnostics;
  expect(finding.related.slice(0, 3).map(({ line, message }) => [line, message.slice(0, 16)])).toEqual([
    [8, "it happens when "],
    [6, "it was made here"],
    [9, "it died here"],
  ]);
  expect(otherRuns[finding.run].title).toBe("`PyTuple_Pack` fails in `f_run`");
  expect(otherRuns[finding.run].events[finding.step - 1].kind).toBe("finding");
});

test("threads have lanes, and their events are in order", () => {
  const body = "Py_BEGIN_ALLOW_THREADS pthread_mutex_lock(&mu); pthread_mutex_unlock(&mu); Py_END_ALLOW_THREADS";
  const { threads, events } = run(capi("static pthread_mutex_t mu;", body), together("m.f(0)"));
  expect(threads).toEqual([
    { id: 0, name: "main" },
    { id: 1, name: "work0" },
  ]);
  const kinds = events.filter(({ thread }) => thread === 1).map(({ kind }) => kind);
  expect(kinds.filter((kind) => kind !== "waiting").join(" ")).toMatch(
    /^thread-started attached .*detached locked unlocked attached .*thread-ended$/,
  );
});

test("a deadlock says who waits for whom, and where each took what the other wants", () => {
  const body = `if (arg == Py_True) { Py_BEGIN_ALLOW_THREADS PyThread_acquire_lock(lock, 1); Py_END_ALLOW_THREADS }
else PyThread_acquire_lock(lock, 1);
PyThread_release_lock(lock);`;
  const source = capi("static PyThread_type_lock lock;", `if (!lock) lock = PyThread_allocate_lock();\n${body}`);
  const [finding] = run(source, together("m.f(True)", "m.f(False)")).diagnostics;
  expect(finding.message).toContain("thread 1 waits for the GIL, held by thread 2");
  expect(finding.message).toContain("thread 2 waits for a `PyThread` lock, held by thread 1");
  expect(told(finding)).toContain("thread 1 took a `PyThread` lock here");
});

test("watching the holders does not change the schedule", () => {
  const body =
    "Py_BEGIN_ALLOW_THREADS for (int i = 0; i < 60; i++) { putchar(arg == Py_True ? 49 : 48); } Py_END_ALLOW_THREADS";
  const sources = [{ path: "m.c", text: capi("", body) }];
  const scenario = {
    path: "s.py",
    text: `import m\n${together("for _ in range(9): m.f(True)", "for _ in range(9): m.f(False)")}`,
  };
  const request = { sources, scenario, configuration: { python: "3.11" }, seed: 5 };
  const { stdout } = simulate(request);
  expect(stdout).toMatch(/10+1|01+0/);
  expect(simulate(request, { holders: true }).stdout).toBe(stdout);
});
