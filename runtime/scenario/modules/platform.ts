// `errno` and `posix`, on a machine that has only the files that the run writes.
import { apiConstant } from "../../api";
import { Exit, type Task, Unsupported } from "../../machine";
import {
  addFunctions,
  asSize,
  type Borrowed,
  blankBytes,
  call,
  lookupSpecial,
  makeException,
  oneArg,
  type PyAny,
  PyBytes,
  PyStr,
} from "../../objects";
import { addValues, type NativeModule, textOf } from "./define";
import { realNamesOf } from "./real-names";
import { Twister } from "./twister";

export const errnoModule: NativeModule = (module) => {
  const { py } = module;
  const numbers = [...realNamesOf(py, "errno")].flatMap((name) => {
    const value = apiConstant(py.version, name);
    return value === undefined ? [] : [[name, py.int(value)] as const];
  });
  addValues(module, Object.fromEntries(numbers));
};

function* fileSystemPath(path: Borrowed): Task<PyAny> {
  const { py, type } = path;
  const isPath = (value: PyAny): boolean => value instanceof PyStr || value instanceof PyBytes;
  if (isPath(path)) return path;
  const method = yield* lookupSpecial(path, "__fspath__");
  if (!method) throw py.error("TypeError", `expected str, bytes or os.PathLike object, not ${type.shortName}`);
  const result = yield* call(method, []);
  if (isPath(result)) return result;
  const message = `expected ${type.shortName}.__fspath__() to return str or bytes, not ${result.type.shortName}`;
  throw py.error("TypeError", message);
}

export const posixModule: NativeModule = (module, { py, options }) => {
  const entropy = new Twister(BigInt(options.seed));
  const remove = oneArg(function* (_py, _module, path) {
    if (!options.removeFile) throw new Unsupported("`os.remove` is not modelled");
    if (options.removeFile(textOf(yield* fileSystemPath(path), "path"))) return;
    const errno = apiConstant(py.version, "ENOENT") ?? 0;
    throw py.raise(
      yield* makeException(
        py.exceptionType("OSError"),
        py.tuple([py.int(errno), py.str(options.errorText(errno)), path]),
      ),
    );
  });
  addFunctions(module, {
    remove,
    unlink: remove,
    fspath: oneArg((_py, _module, path) => fileSystemPath(path)),
    urandom: oneArg(function* (_py, _module, size) {
      const length = yield* asSize(size);
      if (length < 0) throw py.error("ValueError", "negative argument not allowed");
      const result = blankBytes(py, length);
      py.memory.writeBytes(
        result.data,
        Uint8Array.from({ length }, () => entropy.draw()),
      );
      return result;
    }),
    strerror: oneArg(function* (_py, _module, errno) {
      return py.str(options.errorText(yield* asSize(errno)));
    }),
    _exit: oneArg(function* (_py, _module, status) {
      throw new Exit(yield* asSize(status));
    }),
  });
};
