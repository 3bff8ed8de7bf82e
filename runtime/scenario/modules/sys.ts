import { isFreeThreaded } from "../../api/configuration";
import { type Task, Unsupported } from "../../machine";
import {
  addFunctions,
  asDouble,
  asSize,
  call,
  defineType,
  getAttr,
  makeException,
  newTuple,
  noArgs,
  oneArg,
  type PyAny,
  PyException,
  PyTuple,
  type Python,
  positional,
  reprText,
  TUPLE,
  TypeFlag,
} from "../../objects";
import type { Interpreter } from "../interpreter";
import { formatException } from "../tracebacks";
import { frameObject } from "../types/frame";
import { newNamespace } from "../types/namespace";
import { addValues, mapValues, type NativeModule, textOf } from "./define";
import { newStream, writeText } from "./streams";

/** A tuple whose items have names, like `sys.version_info`. */
function record(py: Python, name: string, fields: Readonly<Record<string, PyAny>>): PyAny {
  const names = Object.keys(fields);
  const definition = defineType<PyTuple>({
    name,
    storage: PyTuple,
    base: TUPLE,
    gc: true,
    slots: {
      *tp_repr(_py, self) {
        const shown = [];
        for (const [at, field] of names.entries()) shown.push(`${field}=${yield* reprText(self.at(at))}`);
        return py.str(`${name}(${shown.join(", ")})`);
      },
    },
    getsets: Object.fromEntries(
      names.map((field, at) => [field, { get: (_py: Python, self: PyTuple) => self.at(at) }]),
    ),
  });
  return newTuple(py, Object.values(fields), py.typeOf(definition));
}

const PLAIN_FLAGS =
  "debug inspect interactive optimize dont_write_bytecode no_user_site no_site ignore_environment verbose bytes_warning quiet";

function facts(py: Python): Record<string, PyAny> {
  const [major, minor, micro, serial] = [py.int(3), py.int(py.minor), py.int(0), py.int(0)];
  const version = record(py, "sys.version_info", { major, minor, micro, releaselevel: py.str("final"), serial });
  const floats = {
    max: py.float(Number.MAX_VALUE),
    max_exp: py.int(1024),
    max_10_exp: py.int(308),
    min: py.float(2 ** -1022),
    min_exp: py.int(-1021),
    min_10_exp: py.int(-307),
    dig: py.int(15),
    mant_dig: py.int(53),
    epsilon: py.float(Number.EPSILON),
    radix: py.int(2),
    rounds: py.int(1),
  };
  return {
    version_info: version,
    version: py.str(`3.${py.minor}.0 (simulated by Portwright)`),
    hexversion: py.int((3 << 24) | (py.minor << 16) | 0xf0),
    implementation: newNamespace(py, { name: py.str("cpython"), cache_tag: py.str(`cpython-3${py.minor}`), version }),
    float_info: record(py, "sys.float_info", floats),
    hash_info: record(py, "sys.hash_info", {
      ...mapValues({ width: 64n, modulus: 2n ** 61n - 1n, inf: 314159n, nan: 0n, imag: 1000003n }, (n) => py.int(n)),
      algorithm: py.str(py.minor >= 11 ? "siphash13" : "siphash24"),
      ...mapValues({ hash_bits: 64, seed_bits: 128, cutoff: 0 }, (n) => py.int(n)),
    }),
    int_info: record(
      py,
      "sys.int_info",
      mapValues(
        { bits_per_digit: 30, sizeof_digit: 4, default_max_str_digits: 4300, str_digits_check_threshold: 640 },
        (n) => py.int(n),
      ),
    ),
    thread_info: record(py, "sys.thread_info", {
      name: py.str("pthread"),
      lock: py.str("semaphore"),
      version: py.None,
    }),
    flags: record(py, "sys.flags", {
      ...Object.fromEntries(PLAIN_FLAGS.split(" ").map((name) => [name, py.int(0)])),
      hash_randomization: py.int(1),
      isolated: py.int(0),
      dev_mode: py.False,
      utf8_mode: py.int(0),
    }),
    builtin_module_names: py.tuple(
      ["builtins", "errno", "gc", "itertools", "posix", "sys", "time"].map((name) => py.str(name)),
    ),
    warnoptions: py.list(),
    _xoptions: py.dict(),
    executable: py.str(""),
    api_version: py.int(1013),
    dont_write_bytecode: py.False,
    float_repr_style: py.str("short"),
    platform: py.str("linux"),
    abiflags: py.str(isFreeThreaded(py.version) ? "t" : ""),
    byteorder: py.str("little"),
    maxsize: py.int(2n ** 63n - 1n),
    maxunicode: py.int(0x10ffff),
  };
}

export const EXIT = positional(0, 1, function* (py, _module, [status]) {
  throw py.raise(yield* makeException(py.exceptionType("SystemExit"), status));
});

/** Hands an exception that cannot be raised to the script's `sys.unraisablehook`; false if it has set none. */
export function* callUnraisableHook(
  interpreter: Interpreter,
  exception: PyException,
  object?: PyAny,
  message?: string,
): Task<boolean> {
  const { py } = interpreter;
  const hook = interpreter.system("unraisablehook");
  if (!hook || hook === py.None || hook === interpreter.system("__unraisablehook__")) return false;
  const report = newNamespace(py, {
    exc_type: exception.type,
    exc_value: exception,
    exc_traceback: exception.traceback ?? py.None,
    err_msg: message === undefined ? py.None : py.str(`Exception ignored ${message}`),
    object: object ?? py.None,
  });
  try {
    yield* call(py.hold(hook), [report]);
    return true;
  } catch (error) {
    py.caught(error);
    return false;
  }
}

/** The built-in types whose size follows from their layout alone. */
const PLAIN_SIZED = ["object", "float", "complex", "tuple", "bytes", "NoneType"];
const PREHEADER_SIZE = 16;

function* sizeOfObject(object: PyAny): Task<number> {
  const { py, type } = object;
  const builtin = type.mro.find((base) => !base.fromPython && !base.fromExtension) ?? type;
  const inherited = type.lookup("__sizeof__") === py.types.object.lookup("__sizeof__");
  if (inherited && !PLAIN_SIZED.includes(builtin.name))
    throw new Unsupported(`\`sys.getsizeof\` of a \`${builtin.name}\` is not modelled`);
  const size = yield* asSize(yield* call(yield* getAttr(type, "__sizeof__"), [object]));
  if (size < 0) throw py.error("ValueError", "__sizeof__() should return >= 0");
  const collected = type.hasFlag(TypeFlag.HAVE_GC) && !isFreeThreaded(py.version);
  const managed = type.hasFlag(TypeFlag.MANAGED_DICT) || type.hasFlag(TypeFlag.MANAGED_WEAKREF);
  return size + PREHEADER_SIZE * (Number(collected) + Number(managed));
}

export const sysModule: NativeModule = (module, interpreter) => {
  const { py } = module;
  const [stdout, stderr] = [newStream(py, "stdout"), newStream(py, "stderr")];
  addValues(module, { ...facts(py), stdout, stderr, __stdout__: stdout, __stderr__: stderr });
  addValues(module, { modules: py.modules, path: py.list([]), argv: py.list([py.str("")]) });
  addFunctions(module, {
    getrefcount: oneArg((_py, _module, object) => py.int(object.refcount)),
    getsizeof: positional(1, 2, function* (_py, _module, [object]) {
      return py.int(yield* sizeOfObject(object));
    }),
    getallocatedblocks: noArgs(() => {
      const counted = [...py.memory.liveAllocations()].filter(({ kind }) => kind === "pyobject" || kind === "pymem");
      py.machine.charge(counted.length);
      return py.int(counted.length);
    }),
    intern: oneArg((_py, _module, text) => py.intern(textOf(text, "intern() argument"))),
    is_finalizing: noArgs(() => py.bool(interpreter.isFinalizing)),
    gettrace: noArgs(() => {}),
    getprofile: noArgs(() => {}),
    get_int_max_str_digits: noArgs(() => py.int(4300)),
    getfilesystemencodeerrors: noArgs(() => py.str("surrogateescape")),
    getdefaultencoding: noArgs(() => py.str("utf-8")),
    getfilesystemencoding: noArgs(() => py.str("utf-8")),
    getrecursionlimit: noArgs(() => py.int(py.threads.recursionLimit)),
    setrecursionlimit: oneArg(function* (_py, _module, value) {
      const limit = yield* asSize(value);
      if (limit < 1) throw py.error("ValueError", "recursion limit must be greater or equal than 1");
      py.threads.recursionLimit = limit;
    }),
    getswitchinterval: noArgs(() => py.float(interpreter.switchInterval)),
    setswitchinterval: oneArg(function* (_py, _module, value) {
      const seconds = yield* asDouble(value);
      if (!(seconds > 0)) throw py.error("ValueError", "switch interval must be strictly positive");
      interpreter.switchInterval = seconds;
    }),
    exc_info: noArgs(() => {
      const handled = py.thread.handling.at(-1);
      return py.tuple([handled?.type ?? py.None, handled ?? py.None, handled?.traceback ?? py.None]);
    }),
    exit: EXIT,
    unraisablehook: oneArg(function* (_py, _module, report) {
      const exception = (yield* getAttr(report, "exc_value")).downcast(PyException);
      if (exception) writeText(py, "stderr", yield* formatException(exception, interpreter.options.readLine));
    }),
    excepthook: positional(3, 3, function* (_py, _module, [, value]) {
      if (value instanceof PyException)
        writeText(py, "stderr", yield* formatException(value, interpreter.options.readLine));
    }),
    _getframe: positional(0, 1, function* (_py, _module, [depth]) {
      let { frame } = interpreter;
      for (let left = depth ? yield* asSize(depth) : 0; frame && left > 0; left--) frame = frame.caller;
      if (!frame) throw py.error("ValueError", "call stack is not deep enough");
      return frameObject(frame);
    }),
  });
  for (const name of ["unraisablehook", "excepthook"])
    module.dict.setString(`__${name}__`, module.dict.getString(name) ?? py.None);
  if (py.minor >= 11) addFunctions(module, { exception: noArgs(() => py.thread.handling.at(-1)) });
  // There is no cache to clear.
  addFunctions(module, { _clear_type_cache: noArgs(() => {}) });
  if (py.minor >= 13) addFunctions(module, { _is_gil_enabled: noArgs(() => py.bool(py.threads.hasGil)) });
};
