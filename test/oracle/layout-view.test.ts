// What `layout` shows, beside the sizes and member offsets of the types that the real interpreter makes.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { picturesOf } from "../../server/layout";
import { Model, pathText } from "../../server/model";
import { parse } from "../rules/harness";
import { realPython, runReal } from "./real";

const CASES = resolve(process.env.LAYOUT_CASES ?? join(import.meta.dirname, "../fixtures/cases"));

/** Every type that is new after the import, with the offset in each member descriptor's `PyMemberDef`. */
const MEASURE = `
import ctypes, json, types
def every(cls, found):
    if id(cls) not in found:
        found[id(cls)] = cls
        for sub in type.__subclasses__(cls):
            every(sub, found)
    return found
def offset(descriptor):
    definition = ctypes.c_void_p.from_address(id(descriptor) + type(descriptor).__basicsize__ - 8).value
    return ctypes.c_ssize_t.from_address(definition + 16).value
before = every(object, {})
import m
print(json.dumps({
    type.__dict__["__name__"].__get__(cls): [
        type.__dict__["__basicsize__"].__get__(cls),
        {name: offset(value) for name, value in vars(cls).items() if isinstance(value, types.MemberDescriptorType)},
    ]
    for key, cls in every(object, {}).items() if key not in before
}))`;

function versionFor(text) {
  if (/Py_mod_gil|PyMutex|CRITICAL_SECTION|GetItemRef/.test(text)) return "3.14t";
  return /GetTypeData|FromMetaclass|RELATIVE_OFFSET|MANAGED_|RaisedException/.test(text) ? "3.12" : "3.11";
}

const cases = readdirSync(CASES, { recursive: true })
  .filter((path) => path.endsWith(".good.c"))
  .map((path) => ({ path, text: readFileSync(join(CASES, path), "utf8") }))
  .filter(({ text }) => /Type_Spec|PyTypeObject \w+ =/.test(text));

test.for(cases)("$path", ({ text }, { skip }) => {
  const version = versionFor(text);
  const python = realPython(version) ?? skip(`no Python ${version} is set`);
  const abi = !text.includes("hpy.h") ? "capi" : /Python\.h|PyObject/.test(text) ? "hybrid" : "universal";
  const run = runReal({ sources: [{ path: "m.c", text }], script: MEASURE, abi, python, debug: false });
  expect(run.status, run.stderr).toBe(0);
  const real = JSON.parse(run.stdout);

  const model = new Model(parse(text, { python: version }));
  const pictures = picturesOf(model, version, "written");
  const compared = model.types.filter((type, index) => type.label in real && pictures[index].basicsize !== null);
  // The size of a base from another module cannot be known without that module.
  const unknowable = model.types.filter((type) => type.bases.some(({ kind }) => kind === "imported"));
  expect(
    model.types.filter((type) => type.label in real && !compared.includes(type) && !unknowable.includes(type)),
  ).toEqual([]);
  for (const type of compared) {
    const { basicsize, lanes } = pictures[model.types.indexOf(type)];
    const [realSize, realOffsets] = real[type.label];
    const exposed = type.members.filter(({ name, field }) => name in realOffsets && field);
    const shown = exposed.map(
      ({ field }) => lanes[0].regions.find(({ name }) => `.${name}`.endsWith(`.${pathText(field.path)}`))?.offset,
    );
    expect([type.label, basicsize, shown]).toEqual([
      type.label,
      realSize,
      exposed.map(({ name }) => realOffsets[name]),
    ]);
    expect(lanes.flatMap(({ regions }) => regions.flatMap(({ conflict }) => conflict ?? []))).toEqual([]);
  }
  console.log(`compared ${compared.length} of ${model.types.length}`);
});
