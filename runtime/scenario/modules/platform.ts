// `errno`, `os` and `time`, on a machine that has no files and whose clock counts steps.
import { apiConstant } from "../../api";
import { Exit, sleep } from "../../machine";
import { addFunctions, asDouble, asSize, noArgs, oneArg } from "../../objects";
import { addValues, type NativeModule } from "./define";
import { realNamesOf } from "./real-names";

/** The seconds since 1970 at which every run starts. */
const START_OF_RUN = 1_700_000_000n;
const BILLION = 1_000_000_000;

export const errnoModule: NativeModule = (module) => {
  const { py } = module;
  const numbers = realNamesOf(py, "errno").flatMap((name) => {
    const value = apiConstant(py.version, name);
    return value === undefined ? [] : [[name, py.int(value)] as const];
  });
  addValues(module, Object.fromEntries(numbers));
};

export const osModule: NativeModule = (module, { py, options }) => {
  addValues(module, { name: py.str("posix"), sep: py.str("/"), linesep: py.str("\n"), environ: py.dict() });
  addFunctions(module, {
    strerror: oneArg(function* (_py, _module, errno) {
      return py.str(options.errorText(yield* asSize(errno)));
    }),
    _exit: oneArg(function* (_py, _module, status) {
      throw new Exit(yield* asSize(status));
    }),
  });
};

export const timeModule: NativeModule = (module, { py }) => {
  for (const [name, origin] of Object.entries({
    time: START_OF_RUN,
    monotonic: 0n,
    perf_counter: 0n,
    process_time: 0n,
  })) {
    addFunctions(module, {
      [name]: noArgs(() => py.float(Number(origin) + py.machine.now / BILLION)),
      [`${name}_ns`]: noArgs(() => py.int(origin * BigInt(BILLION) + BigInt(py.machine.now))),
    });
  }
  addFunctions(module, {
    sleep: oneArg(function* (_py, _module, duration) {
      const seconds = yield* asDouble(duration);
      if (!(seconds >= 0)) throw py.error("ValueError", "sleep length must be non-negative");
      py.detach();
      yield* sleep(seconds * BILLION);
      yield* py.attach();
    }),
  });
};
