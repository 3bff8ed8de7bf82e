import { expect, test } from "vitest";
import { apiDeclaration, apiFacts, apiNames, familyOf, PYTHON_VERSIONS } from "../../runtime/api";
import { ASPECTS, ENTRIES } from "../../runtime/api/facts";
import { C_API_HEADERS, including, parse } from "./support";

const listed = ENTRIES.flatMap(([names]) => names.split(/\s+/));

test("each entry is of a built-in function, and the only one of it", () => {
  expect(listed.filter((name) => apiFacts(name)?.name !== name)).toEqual([]);
  expect(listed.filter((name, i) => listed.indexOf(name) !== i)).toEqual([]);
});

test.each(ASPECTS.map((aspect) => [aspect]))("aspect %# names built-in functions, each once", (aspect) => {
  const names = aspect.flatMap(([each]) => each.split(/\s+/));
  expect(names.filter((name, i) => apiFacts(name)?.name !== name || names.indexOf(name) !== i)).toEqual([]);
});

test.each(PYTHON_VERSIONS)("facts fit the signatures of %s", (python) => {
  const unit = parse(including([...C_API_HEADERS, "hpy.h"]), { python });
  const isReference = (type) =>
    type.kind === "pointer"
      ? type.target.kind === "record" || type.target.kind === "pointer"
      : /^HPy/.test(type.aliases?.[0] ?? "") && type.kind === "record";
  const isObject = (type) => /^(?:HPy|Py\w*Object)$/.test((type.target ?? type).aliases?.[0] ?? "");
  const misfits = listed.filter((name) => {
    const type = unit.lookup(name)?.type;
    if (type?.kind !== "function") return false;
    const { result, error, steals, stealsOnSuccess, releases, acquires, outputs } = apiFacts(name);
    const indexes = [...steals, ...stealsOnSuccess, ...releases, ...acquires, ...outputs.map((o) => o.argument)];
    if (result.kind === "borrowed" && result.from !== undefined) indexes.push(result.from);
    const argumentsFit = indexes.every(
      (i) => type.parameters[i] && (isReference(type.parameters[i].type) || /FS\w+er$/.test(name)),
    );
    const resultFits = result.kind === "none" ? !isObject(type.result) || error === "always" : isReference(type.result);
    const nullable = type.result.kind === "pointer" || isReference(type.result);
    const errorFits =
      /^(?:never|always|unknown)$/.test(error) || (type.result.kind !== "void" && error.endsWith("null") === nullable);
    return !(argumentsFit && resultFits && errorFits);
  });
  expect(misfits).toEqual([]);
});

test("every function has facts, and every public one has an entry", () => {
  const functions = (family) =>
    apiNames("3.14", family).filter((name) => apiDeclaration("3.14", name)?.kind === "function");
  expect(["capi", "hpy", "libc"].flatMap(functions).filter((name) => !apiFacts(name))).toEqual([]);
  expect(functions("hpy").filter((name) => name.startsWith("HPy") && !apiFacts(name).listed)).toEqual([]);
  const everPublic = PYTHON_VERSIONS.flatMap((python) => apiNames(python, "capi")).filter((name) =>
    name.startsWith("Py"),
  );
  expect(
    [...new Set(everPublic)].filter((name) => apiFacts(name)?.family === "capi" && !apiFacts(name).listed),
  ).toEqual([]);
});

test("a counterpart is a name of HPy", () => {
  const counterparts = apiNames("3.14", "capi").flatMap((name) => apiFacts(name)?.hpy ?? []);
  expect(counterparts.length).toBeGreaterThan(200);
  expect(counterparts.filter((name) => familyOf(name) !== "hpy")).toEqual([]);
  expect(apiFacts("PyNumber_Add").hpy).toBe("HPy_Add");
  expect(apiFacts("PyFrame_New").hpy).toBeUndefined();
});

test("what reaches the interpreter is told from what does not", () => {
  const free = "PyMem_RawFree PyThread_acquire_lock HPy_IsNull HPyField_IsNull PyOS_snprintf PyLong_Check free";
  const bound = "PyMem_Free Py_DECREF HPy_Close PyObject_Del _PyLong_GCD PyThread_GetInfo";
  expect(free.split(" ").filter((name) => apiFacts(name).needsThread)).toEqual([]);
  expect(bound.split(" ").filter((name) => !apiFacts(name).needsThread)).toEqual([]);
  expect(apiFacts("PyGILState_Ensure")).toMatchObject({ needsThread: false, attachment: "attach" });
});

test("a name without an entry gets cautious facts, and a stranger none", () => {
  expect(apiFacts("_PyLong_GCD")).toMatchObject({ listed: false, result: { kind: "unknown" }, runsCode: true });
  expect(apiFacts("abort")).toMatchObject({ family: "libc", noReturn: true, runsCode: false });
  expect(["my_function", "PyObject", "Py_None", "constructor"].map(apiFacts).filter(Boolean)).toEqual([]);
});
