import { expect, test } from "vitest";
import { prepare, runTrial } from "../../runtime/simulation";
import { DeclaredStructs } from "../../runtime/simulation/declared-structs";
import { Census } from "../../runtime/simulation/story/census";
import { capiModule } from "../explore/modules";

const KEEPER = capiModule(
  `static PyObject *last, **shelf;
static PyObject *m_put(T *self, PyObject *arg) { Py_XSETREF(self->item, Py_NewRef(arg)); Py_RETURN_NONE; }
static PyObject *m_shuffle(T *self, PyObject *unused) {
    if (!shelf) shelf = calloc(4, sizeof *shelf);
    PyObject *moved = self->item;
    self->item = last;
    last = shelf[3];
    memmove(shelf + 1, shelf, 3 * sizeof *shelf);
    shelf[0] = moved;
    Py_RETURN_NONE;
}
static PyObject *m_swap(T *self, PyObject *arg) {
    PyObject *moved = PyList_GET_ITEM(arg, 0);
    PyList_SET_ITEM(arg, 0, self->item);
    self->item = moved;
    Py_RETURN_NONE;
}`,
  "PyObject *item;",
);

function watched(script, runtime, onLine) {
  const scenario = { path: "s.py", text: `import m\n${script}\n` };
  const sources = [{ path: "m.c", text: KEEPER }];
  const { request, units } = prepare({ sources, scenario, runtime, configuration: { python: "3.11" } });
  let run;
  const watch = (started) => {
    run = started;
  };
  const { result } = runTrial(request, units, { holders: true, watch, onLine: () => onLine?.(run, units) });
  expect(result.stop).toBeUndefined();
  return run;
}

// Most lines change a holder, or its name, and leave the count as it was.
const MOVES = `
class Box: pass
class Crate: pass
class Slim: __slots__ = ("a", "b")
t, box, slim = m.T(), Box(), Slim()
table = {"a": m.T(), "b": m.T()}
table["a"], table["b"] = table["b"], table["a"]
table["c"] = table.pop("a")
box.__dict__ = table
Box.__name__ = "Carton"
box.__class__ = Crate
box.__dict__ = {}
slim.a, slim.b = m.T(), m.T()
Slim.__name__ = "Thin"
items = [m.T(), m.T()]
t.put(items)
t.put(m.T())
t.swap(items)
for _ in range(7): t.shuffle()
for _ in range(9): items.append(m.T())
others = [items.pop(3)]
wrapped = property(m.T())
spare = property(1)
spare.__init__(wrapped.fget); wrapped.__init__(1)
group = {m.T()}
others.append(group.pop())
def closure():
    kept = m.T()
    def get(): return kept
    return get
get = closure()
def generator():
    held = yield
    yield
paused = generator()
next(paused)
paused.send(m.T())
old = [[]]
t.put(old[0])
del items[:]`;

test.each(["cpython", "free-threaded"])("on %s, a census that is kept up to date agrees with a new one", (runtime) => {
  const labels = new Set();
  watched(MOVES, runtime, ({ machine, py, hpy, census }, units) => {
    const objects = [...py.heap.objects()].filter(({ traced }) => traced);
    const [kept, fresh] = [census, new Census(machine, hpy, new DeclaredStructs(units))].map((each) => {
      const accounts = objects.map(({ address }) => each.accountOf(address));
      each.take(accounts);
      return accounts.map(({ holders }) => holders);
    });
    expect(kept, `before line ${machine.here().at.line}`).toEqual(fresh);
    for (const { label } of kept.flat()) labels.add(label);
  });
  expect([...labels]).toEqual(
    expect.arrayContaining(["the attribute `c` of a `Carton`", "a `Thin`", "the global `last`", "a `set`", "a `cell`"]),
  );
});

test("what the timeline reads grows with the run, not with its objects times its events", () => {
  const chain = (length) =>
    `idle = [None] * 5000\nhead = m.T()\nfor _ in range(${length}):\n    t = m.T()\n    t.put(head)\n    head = t`;
  const [short, long] = [30, 300].map((length) => watched(chain(length), "cpython").census.effort);
  expect(long).toBeGreaterThan(short);
  expect(long).toBeLessThan(10 * short);
  expect(short).toBeLessThan(30 * 5000);
});
