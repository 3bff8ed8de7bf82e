// The layout function against the types that real interpreters make.
import { describe, expect, test } from "vitest";
import { apiNames, builtinLayout, HPY_SHAPES, layOutType, minorVersion } from "../../runtime/api";
import { defaultPython, outputOf, realPythons, runReal } from "./real";

const BASES = "object type int float str tuple list bytes bytearray complex dict set frozenset".split(" ");

const FROM_SPEC = `#include <Python.h>
static PyObject *make(PyObject *self, PyObject *args) {
    PyObject *bases;
    PyType_Slot slots[] = {{0}};
    PyType_Spec spec = {"m.T", 0, 0, Py_TPFLAGS_DEFAULT, slots};
    return PyArg_ParseTuple(args, "iO", &spec.basicsize, &bases) ? PyType_FromSpecWithBases(&spec, bases) : NULL;
}
static PyMethodDef methods[] = {{"make", make, METH_VARARGS}, {0}};
static PyModuleDef def = {PyModuleDef_HEAD_INIT, "m", 0, -1, methods};
PyMODINIT_FUNC PyInit_m(void) { return PyModule_Create(&def); }`;

const FROM_HPY_SPEC = `#include <hpy.h>
HPyDef_SLOT(call, HPy_tp_call)
static HPy call_impl(HPyContext *ctx, HPy f, const HPy *args, size_t n, HPy names) { return HPy_NULL; }
static HPyDef *callable[] = {&call, NULL};
HPyDef_METH(make, "make", HPyFunc_VARARGS)
static HPy make_impl(HPyContext *ctx, HPy self, const HPy *args, size_t n) {
    HPyType_Spec spec = {.name = "m.T", .flags = HPy_TPFLAGS_DEFAULT | HPy_TPFLAGS_BASETYPE};
    HPyType_SpecParam params[] = {{HPyType_SpecParam_Base}, {0}};
    int calls;
    if (!HPyArg_Parse(ctx, NULL, args, n, "iiiiO", &spec.builtin_shape, &spec.basicsize, &spec.itemsize, &calls, &params->object))
        return HPy_NULL;
    spec.defines = calls ? callable : NULL;
    return HPyType_FromSpec(ctx, &spec, params);
}
static HPyDef *defines[] = {&make, NULL};
static HPyModuleDef def = {.defines = defines};
HPy_MODINIT(m, def)`;

/** Prints, for each list of arguments, the new type's sizes or the error. The types are kept, as some are unsound. */
function making(calls: readonly string[]): string {
  return `import m, os
kept = []
for arguments in [${calls.map((call) => `(${call})`).join(", ")}]:
    try:
        kept.append(m.make(*arguments))
        print(kept[-1].__basicsize__, kept[-1].__itemsize__, flush=True)
    except Exception as error:
        print(type(error).__name__, flush=True)
os._exit(0)`;
}

function predicted(layout: ReturnType<typeof layOutType>): string {
  return layout.problems.find((problem) => problem.raises)?.raises ?? `${layout.basicsize} ${layout.itemsize}`;
}

describe.each(realPythons())("Python $version", (python) => {
  const { version } = python;

  test("built-in bases have their real sizes", () => {
    const exceptions = apiNames(version, "capi").flatMap((name) => /^PyExc_(\w+)/.exec(name)?.[1] ?? []);
    const names = [...BASES, "weakref.ref", ...exceptions];
    const script = `import builtins, sys, weakref
for name in sys.argv[1:]:
    found = weakref.ref if "." in name else getattr(builtins, name, None)
    if found: print(name, found.__basicsize__, found.__itemsize__)`;
    const real = outputOf(python.executable, ["-c", script, ...names])
      .trim()
      .split("\n");
    const ours = real.map((line) => {
      const [name] = line.split(" ");
      return `${name} ${builtinLayout(version, name)?.basicsize} ${builtinLayout(version, name)?.itemsize}`;
    });
    expect(real.length).toBeGreaterThan(70);
    expect(ours).toEqual(real);
  });

  test("a spec gives the predicted size or error", () => {
    const sizes = minorVersion(version) >= 12 ? [0, 32, 2000, -1, -16, -17] : [0, 32, 2000];
    // Sets got an allocator of their own, which turns off the check of the size, in a patch release of 3.13.
    const bases = BASES.filter((base) => !base.endsWith("set") || minorVersion(version) !== 13);
    const cases = bases.flatMap((base) => sizes.map((basicsize) => ({ base, basicsize })));
    const script = making(cases.map(({ base, basicsize }) => `${basicsize}, (${base},)`));
    const { stdout } = runReal({ sources: [{ path: "m.c", text: FROM_SPEC }], script, abi: "capi", python });
    const ours = cases.map(({ base, basicsize }) =>
      predicted(layOutType(version, { basicsize }, builtinLayout(version, base))),
    );
    expect(ours).toEqual(stdout.trim().split("\n"));
  });
});

test("an HPy spec gives the predicted size or error", () => {
  const { version } = defaultPython();
  const pure = layOutType(version, { shape: "Object", basicsize: 8 }, builtinLayout(version, "object"));
  const bases = new Map([
    ...BASES.slice(0, 7).map((name) => [name, builtinLayout(version, name)]),
    ["m.make(0, 8, 0, 0, object)", pure],
  ]);
  const specs = HPY_SHAPES.flatMap((shape) =>
    [0, 1, 1000].flatMap((basicsize) =>
      [{}, { hasCallSlot: true }, { hasCallSlot: true, itemsize: 8 }].map((rest) => ({ shape, basicsize, ...rest })),
    ),
  );
  const cases = [...bases.keys()].flatMap((base) => specs.map((spec) => ({ base, spec })));
  const calls = cases.map(({ base, spec }) =>
    [HPY_SHAPES.indexOf(spec.shape) - 1, spec.basicsize, spec.itemsize ?? 0, spec.hasCallSlot ? 1 : 0, base].join(", "),
  );
  const sources = [{ path: "m.c", text: FROM_HPY_SPEC }];
  const real = runReal({ sources, script: making(calls), abi: "hybrid", debug: false })
    .stdout.trim()
    .split("\n");
  const ours = cases.map(({ base, spec }) => predicted(layOutType(version, spec, bases.get(base))));
  expect(calls.map((call, i) => `${call}: ${ours[i]}`)).toEqual(calls.map((call, i) => `${call}: ${real[i]}`));
});
