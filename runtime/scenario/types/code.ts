import { type Bound, defineType, type GetSet, PyAny, type Python } from "../../objects";
import type { Code, Variable } from "../compile/code";

export class PyCode extends PyAny {
  declare code: Code;
}

function names(wanted: (variable: Variable, code: Code) => boolean): GetSet<PyCode> {
  return {
    get: (py, { code }) =>
      py.tuple(code.variables.filter((each) => wanted(each, code)).map((each) => py.str(each.name))),
  };
}

function isParameter({ index }: Variable, { signature }: Code): boolean {
  return index < signature.positional + signature.keywordOnly + Number(signature.rest) + Number(signature.restKeywords);
}

/** As `inspect.CO_OPTIMIZED` and the rest, from the lowest bit up. */
function flagsOf({ name, qualifiedName, signature, isGenerator, isCoroutine, isAsyncGenerator }: Code): number {
  const isFunction = name !== "<module>";
  const isPlainGenerator = isGenerator && !isCoroutine && !isAsyncGenerator;
  const bits = [
    isFunction,
    isFunction,
    signature.rest,
    signature.restKeywords,
    qualifiedName.includes("<locals>"),
    isPlainGenerator,
  ];
  return [...bits, false, isCoroutine, false, isAsyncGenerator].reduce(
    (flags, bit, at) => flags | (Number(bit) << at),
    0,
  );
}

export const CODE = defineType<PyCode>({
  name: "code",
  storage: PyCode,
  getsets: {
    co_name: { get: (py, { code }) => py.str(code.name) },
    co_qualname: { get: (py, { code }) => py.str(code.qualifiedName) },
    co_filename: { get: (py, { code }) => py.str(code.file.path) },
    co_firstlineno: { get: (py, { code }) => py.int(code.file.position(code.range.start).line) },
    co_argcount: { get: (py, { code }) => py.int(code.signature.positional) },
    co_posonlyargcount: { get: (py, { code }) => py.int(code.signature.positionalOnly) },
    co_kwonlyargcount: { get: (py, { code }) => py.int(code.signature.keywordOnly) },
    co_flags: { get: (py, { code }) => py.int(flagsOf(code)) },
    co_varnames: names((variable, code) => variable.storage === "local" || isParameter(variable, code)),
    co_cellvars: names((variable) => variable.storage === "cell"),
    co_freevars: names((variable) => variable.storage === "free"),
  },
});

export function newCode(py: Python, code: Code): Bound<PyCode> {
  const object = py.create(CODE);
  object.code = code;
  return object;
}
