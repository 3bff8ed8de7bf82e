import { describe, expect, test } from "vitest";
import { apiDeclaration, apiNames, Headers, HPY_ABIS, PYTHON_VERSIONS, structLayout } from "../../runtime/api";
import { TABLES } from "../../runtime/api/catalogue";
import { rowsNamed, rowsStartingWith } from "../../runtime/api/table";
import { alignOf, type CType, findMember, sizeOf } from "../../runtime/c";
import { C_API_HEADERS, including, LIBC_HEADERS, parse } from "./support";

function isUnderstood(type: CType, seen = new Set()): boolean {
  if (type.kind === "pointer") return isUnderstood(type.target, seen);
  if (type.kind === "array") return isUnderstood(type.element, seen);
  if (type.kind === "function")
    return [type.result, ...type.parameters.map((p) => p.type)].every((t) => isUnderstood(t, seen));
  if (type.kind !== "record" || seen.has(type.record)) return type.kind !== "unknown";
  seen.add(type.record);
  return !type.record.partial && (type.record.members ?? []).every((member) => isUnderstood(member.type, seen));
}

const BUILDS = [
  ...PYTHON_VERSIONS.map((python) => ({ family: "capi", headers: C_API_HEADERS, configuration: { python } })),
  ...HPY_ABIS.map((abi) => ({ family: "hpy", headers: ["hpy.h"], configuration: { python: "3.11", abi } })),
  { family: "libc", headers: LIBC_HEADERS, configuration: { python: "3.11", defines: ["_GNU_SOURCE"] } },
];

describe.each(BUILDS)("$family with $configuration", ({ family, headers, configuration }) => {
  const { python } = configuration;
  const names = apiNames(python, family);
  const builtins = new Headers(configuration);
  for (const header of headers) builtins.include(header, (name) => (name === "_GNU_SOURCE" ? "1" : undefined));

  test("every declaration parses", () => {
    const unit = parse(including(headers), configuration);
    const declared = names.filter(
      (name) => builtins.declaration(name) && !builtins.macro(name)?.startsWith(`${name} `),
    );
    const seen = new Set();
    const failed = declared.filter((name) => {
      const symbol = unit.lookup(name);
      return !symbol || !isUnderstood(symbol.type, seen);
    });
    expect(declared.length).toBeGreaterThan(400);
    expect(failed).toEqual([]);
    expect(unit.errors).toEqual([]);
  });

  test("every macro takes as many arguments as the real one", () => {
    const unit = parse(including(headers), configuration);
    const wrong = names.filter((name) => {
      const macro = builtins.macro(name) ? unit.macro(name) : undefined;
      if (!macro?.parameters || macro.variadic) return !macro !== !builtins.macro(name);
      return !rowsNamed(TABLES[family], name).some((row) => row.text === String(macro.parameters.length));
    });
    expect(wrong).toEqual([]);
  });

  test.skipIf(family === "libc")("every public macro has a definition", () => {
    const undefinedOnes = names.filter((name) => {
      const text = builtins.macro(name);
      const opaque = text === `${name} ${name}` || text === `${name}(...) ${name}(__VA_ARGS__)`;
      return opaque && /^H?Py/.test(name) && !builtins.declaration(name);
    });
    expect(undefinedOnes).toEqual([]);
  });

  test.skipIf(family === "libc" || configuration.abi === "universal")("structs parse to the measured layouts", () => {
    const unit = parse(including(headers), configuration);
    const structs = names.flatMap((name) => (structLayout(python, name) && unit.lookup(name) ? name : []));
    expect(structs.length).toBeGreaterThan(15);
    for (const name of structs) {
      const { size, alignment, fields } = structLayout(python, name);
      const { type } = unit.lookup(name);
      expect([name, sizeOf(type), alignOf(type)]).toEqual([name, size, alignment]);
      for (const [field, { offset }] of [...fields].filter(([path]) => !path.includes("."))) {
        const found = findMember(type.record, field)?.reduce((sum, member) => sum + member.offset, 0);
        expect([name, field, found]).toEqual([name, field, offset]);
      }
    }
  });
});

test("a search by halving finds every row of every table", () => {
  for (const table of Object.values(TABLES)) {
    const rows = rowsStartingWith(table, "");
    const names = [...new Set(rows.map((row) => row.name))];
    expect(names.flatMap((name) => rowsNamed(table, name))).toEqual(rows);
    for (const absent of ["", "!", "~", "constructor", "Py_INCRE"]) expect(rowsNamed(table, absent)).toEqual([]);
  }
});

test("a declaration reads as it would be written", () => {
  expect(apiDeclaration("3.12", "Py_CLEAR")).toEqual({
    kind: "function",
    text: "void Py_CLEAR(PyObject **reference);",
  });
  expect(apiDeclaration("3.12", "PyExc_KeyError")).toEqual({
    kind: "variable",
    text: "extern PyObject *PyExc_KeyError;",
  });
  expect(apiDeclaration("3.12", "PyDict_GetItemRef")).toBeUndefined();
  expect(apiDeclaration("3.12", "Py_RETURN_RICHCOMPARE")).toBeUndefined();
});
