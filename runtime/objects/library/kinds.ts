// The `T` of `Bound<T>`. Each is a type, for the compiler, and a value of the same name, for `downcast`.
import * as objects from "..";

export interface PyAny {
  readonly kinds: { readonly object: true };
}

interface Of<Name extends string> extends PyAny {
  readonly kinds: PyAny["kinds"] & { readonly [K in Name]: true };
}

export type PyStr = Of<"str">;
export type PyBytes = Of<"bytes">;
export type PyInt = Of<"int">;
export type PyBool = Of<"int" | "bool">;
export type PyFloat = Of<"float">;
export type PyTuple = Of<"tuple">;
export type PyList = Of<"list">;
export type PyDict = Of<"dict">;
export type PySet = Of<"set">;
export type PyType = Of<"type">;
export type PyModule = Of<"module">;
export type PyException = Of<"exception">;

export class Kind<T extends PyAny> {
  declare readonly target?: T;

  constructor(
    readonly name: string,
    /** @internal */
    readonly accepts: (object: objects.PyAny) => boolean,
  ) {}
}

function builtin<T extends PyAny>(name: keyof objects.Python["types"]): Kind<T> {
  return new Kind(name, ({ type, py }) => type.isSubtype(py.types[name]));
}

export const PyAny: Kind<PyAny> = builtin("object");
export const PyStr: Kind<PyStr> = builtin("str");
export const PyBytes: Kind<PyBytes> = builtin("bytes");
export const PyInt: Kind<PyInt> = builtin("int");
export const PyBool: Kind<PyBool> = builtin("bool");
export const PyFloat: Kind<PyFloat> = builtin("float");
export const PyTuple: Kind<PyTuple> = builtin("tuple");
export const PyList: Kind<PyList> = builtin("list");
export const PyDict: Kind<PyDict> = builtin("dict");
export const PySet: Kind<PySet> = builtin("set");
export const PyType: Kind<PyType> = builtin("type");
export const PyModule: Kind<PyModule> = builtin("module");
export const PyException: Kind<PyException> = new Kind(
  "BaseException",
  (object) => object instanceof objects.PyException,
);
