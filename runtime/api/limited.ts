// What a compiler accepts under `Py_LIMITED_API`, beyond which names the headers declare.
import type { RecordDefinition, TranslationUnit } from "../c";
import { familyOf, isInLimitedApi } from "./catalogue";
import { minorVersion, type PythonVersion } from "./configuration";
import { HEADERS as PYTHON_HEADERS } from "./generated/cpython";
import { Headers, limitedMinor } from "./headers";

/** The structs whose members the limited API shows. It declares a few more without them. */
const OPEN_STRUCTS =
  /^(?:_object|Py(?:Var)?Object|Py(?:Method|Member|GetSet|Module)Def(?:_Base|_Slot)?|PyType_(?:Slot|Spec)|PyStructSequence_(?:Field|Desc)|PySlot|PyABIInfo|Py_buffer|bufferinfo)$/;

/** Macros that the limited headers of some versions define in terms of names that they hide. */
const BROKEN_MACROS = /^PySequence_Fast_(?:GET_SIZE|GET_ITEM|ITEMS)$/;

/** The headers that `Python.h` stops including, by the level from which it does. */
const NO_LONGER_IMPLIED: readonly (readonly [level: number, header: string])[] = [
  [11, "string.h"],
  [11, "stdlib.h"],
  [11, "stdio.h"],
  [11, "errno.h"],
  [13, "ctype.h"],
  [13, "unistd.h"],
];

/** The minor version of the limited API that a unit asks for, or else that of the chosen Python. */
export function limitedLevelOf(unit: TranslationUnit, python: PythonVersion): number {
  const textOf = (name: string): string | undefined =>
    unit
      .macro(name)
      ?.body.map(({ text }) => text)
      .join("");
  const asked = textOf("Py_LIMITED_API");
  return asked === undefined ? minorVersion(python) : limitedMinor(asked, minorVersion(python), textOf);
}

export function isUsableUnderLimit(python: PythonVersion, name: string, level: number): boolean {
  return isInLimitedApi(python, name, level) && !BROKEN_MACROS.test(name);
}

/** Whether it is one of the C API's structs, and the limited API hides its members. */
export function isHiddenStruct({ builtin, typedefName, tag }: RecordDefinition): boolean {
  const names = [typedefName, tag].filter((name) => name !== undefined);
  return builtin && names.some((name) => familyOf(name) === "capi") && !names.some((name) => OPEN_STRUCTS.test(name));
}

/** For a name of the C library: the header that a unit gets it from only because the full API's `Python.h` includes it. */
export function headerNoLongerImplied(
  unit: TranslationUnit,
  python: PythonVersion,
): (name: string) => string | undefined {
  const level = limitedLevelOf(unit, python);
  const dropped = NO_LONGER_IMPLIED.filter(([from]) => level >= from).map(([, header]) => header);
  const including = (names: readonly string[]): Headers => {
    const headers = new Headers({ python });
    for (const name of ["pyconfig.h", ...names]) headers.include(name, () => undefined);
    return headers;
  };
  const implied =
    PYTHON_HEADERS[python]?.libc["Python.h"]?.split(" ").filter((header) => !dropped.includes(header)) ?? [];
  const written = unit.inclusions
    .map(({ name }) => name)
    .filter((name) => !(name in (PYTHON_HEADERS[python]?.libc ?? {})));
  const remaining = including([...implied, ...written.filter((name) => !name.includes("Python.h"))]);
  const candidates = dropped.map((header) => [header, including([header])] as const);
  const has = (headers: Headers, name: string): boolean =>
    (headers.declaration(name) ?? headers.macro(name)) !== undefined;
  return (name) => (has(remaining, name) ? undefined : candidates.find(([, headers]) => has(headers, name))?.[0]);
}
