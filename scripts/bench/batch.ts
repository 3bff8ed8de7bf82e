// The rows that are measured on whole processes.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { run } from "../../test/machine/harness";
import { outputWithGcc } from "../../test/oracle/c-compiler";
import { sourceDistribution } from "../../test/oracle/real";
import { projectsNamed } from "../corpus/projects";
import { CLI, measureCheck, medianOf, ROOT, type Row, timed } from "./measure";
import { subjectOf } from "./subjects";

export function* checking(scratch: string): Generator<Row> {
  for (const size of ["small", "medium", "large"] as const) {
    const { path, folder, flags, label } = subjectOf(size, scratch);
    // A bytecode cache of its own, which the first runs fill, keeps the figure apart from what this machine has checked.
    const env = { XDG_CACHE_HOME: join(scratch, `cache-${size}`) };
    const check = (): number => timed(process.execPath, [CLI, "check", path], folder, env);
    medianOf(3, check);
    yield {
      work: `check, cold process, ${label}`,
      peer: "clang --analyze",
      ours: medianOf(11, check),
      theirs: timed("clang", ["--analyze", ...flags, path, "-o", join(scratch, "analysis")]),
      unit: "ms",
      limit: size === "large" ? 1 / 25 : undefined,
    };
  }
}

export function* hashing(): Generator<Row> {
  const source = readFileSync(join(ROOT, "scripts/bench/hash-loop.c"), "utf8");
  const [expected, microseconds] = outputWithGcc(source).split(" ");
  const start = process.cpuUsage();
  const [actual] = run(source).stdout.split(" ");
  const ours = process.cpuUsage(start).user / 1000;
  if (actual !== expected) throw new Error(`the simulator's hash is ${actual}, not ${expected}`);
  yield {
    work: "hash of 20 MB in the simulator: processor time",
    peer: "gcc -O0",
    ours,
    theirs: Number(microseconds) / 1000,
    unit: "ms",
    limit: 40,
  };
}

function branch(index: number): string {
  return `    if (PyTuple_GET_SIZE(args) > ${index}) {
        PyObject *item = PyLong_FromLong(${index});
        if (item == NULL || PyList_Append(list, item) < 0) {
            Py_XDECREF(item);
            goto error;
        }
        Py_DECREF(item);
    }
`;
}

function moduleOf(name: string, functions: number, branches: number): string {
  const names = Array.from({ length: functions }, (_, index) => `method_${index}`);
  const definition = (method: string): string => `static PyObject *${method}(PyObject *self, PyObject *args)
{
    PyObject *list = PyList_New(0);
    if (list == NULL)
        return NULL;
${Array.from({ length: branches }, (_, index) => branch(index)).join("")}    return list;
error:
    Py_DECREF(list);
    return NULL;
}
`;
  return `#include <Python.h>
${names.map(definition).join("")}
static PyMethodDef methods[] = {${names.map((method) => `{"${method}", ${method}, METH_VARARGS},\n`).join("")} {NULL}};
static PyModuleDef module = {PyModuleDef_HEAD_INIT, "${name}", NULL, -1, methods};
PyMODINIT_FUNC PyInit_${name}(void) { return PyModule_Create(&module); }
`;
}

export function* scaling(scratch: string): Generator<Row> {
  const shapes = {
    functions: (times: number) => [moduleOf("m", 200 * times, 3)],
    files: (times: number) => Array.from({ length: 20 * times }, (_, index) => moduleOf(`m${index}`, 10, 3)),
    "branches in one function": (times: number) => [moduleOf("m", 1, 300 * times)],
  };
  const measure = (name: string, texts: readonly string[]): ReturnType<typeof measureCheck> => {
    const folder = join(scratch, name);
    mkdirSync(folder);
    for (const [index, text] of texts.entries()) writeFileSync(join(folder, `m${index}.c`), text);
    return measureCheck(["--jobs", "1"], folder);
  };
  // What a process costs before it has anything to check would hide the growth in time.
  const floor = measure("floor", [moduleOf("m", 1, 1)]);
  for (const [what, shape] of Object.entries(shapes)) {
    const [once, tenfold] = [measure(`${what} 1`, shape(1)), measure(`${what} 10`, shape(10))];
    const row = { peer: "itself", limit: 12 };
    const [ours, theirs] = [tenfold.cpu - floor.cpu, once.cpu - floor.cpu];
    yield { ...row, work: `ten times the ${what}: processor time`, ours, theirs, unit: "ms" };
    yield { ...row, work: `ten times the ${what}: memory`, ours: tenfold.memory, theirs: once.memory, unit: "MB" };
  }
}

export function* projects(): Generator<Row> {
  for (const { name, folder } of projectsNamed(["regex", "apsw", "pygame", "btrees"])) {
    const { time, cpu } = measureCheck([], folder);
    yield { work: `check of all ${name}: time`, peer: "processor time", ours: time, theirs: cpu, unit: "ms" };
  }
}

export function* numpy(): Generator<Row> {
  const folder = join(sourceDistribution("numpy", "2.4.6"), "numpy");
  const [all, one] = [measureCheck([], folder), measureCheck(["--jobs", "1"], folder)];
  const work = `NumPy's C on ${availableParallelism()} cores`;
  yield { work: `${work}: time`, peer: "one thread", ours: all.time, theirs: one.time, unit: "ms" };
  yield { work: `${work}: memory`, peer: "one thread", ours: all.memory, theirs: one.memory, unit: "MB" };
}
